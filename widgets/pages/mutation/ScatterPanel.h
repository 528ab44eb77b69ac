#pragma once

#include "widgets/common/Controls.h"
#include "widgets/pages/mutation/StudyPlots.h"

class QComboBox;

namespace latentlens {

class MutantStudy;
class PlotView;

/// LSCD, DSC and accuracy against the mutation score, with one legend. A click on a dot chooses its mutant.
class ScatterPanel : public Panel
{
    Q_OBJECT

public:
    explicit ScatterPanel(MutantStudy &study);

private:
    void showPlots();
    void showLegend(const Plot &plot);
    void showChoice();

    MutantStudy &m_study;
    QLabel *m_summary;
    QLabel *m_legend;
    QComboBox *m_colourBy;
    QComboBox *m_dispersion;
    QList<PlotView *> m_plots;
    std::vector<PointGroup> m_groups;
};

} // namespace latentlens
