#pragma once

#include "widgets/pages/AnalysisPage.h"

namespace latentlens {

/// The heat map of losses, with the curve and the broken images of the cell that is chosen.
class RobustnessPage : public AnalysisPage
{
    Q_OBJECT

public:
    explicit RobustnessPage(Workspace &workspace);

    bool isSettled() const override { return AnalysisPage::isSettled() && !m_imageReader.isBusy(); }

protected:
    Result partToShow(const Result &whole) const override;
    void showEvent(QShowEvent *event) override;
    void openDialog() override;

private:
    bool holdsProblem() const;
    void chooseFirst();
    /// A condition, and a row of the heat map.
    void choose(const std::string &text, int row);

    std::string m_followed; ///< The last problem that a table was made for.
    std::string m_curve;
    ImageSet m_broken;
    JobChannel m_imageReader;
};

} // namespace latentlens
