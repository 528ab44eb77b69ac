#pragma once

#include "widgets/common/Controls.h"
#include "widgets/pages/cases/CaseList.h"

#include <array>

class QLineEdit;
class QPushButton;

namespace latentlens {

class ImageStrip;
class Picture;
class PredictionBars;
class ReviewActions;

/// One corner case beside its original, with its recipe, the predictions, its verdict and its note.
class CaseInspector : public Panel
{
    Q_OBJECT

public:
    CaseInspector(Workspace &workspace, OpenCampaign &campaign, CaseList &list, const ReviewActions &actions);

    bool isBusy() const { return m_reader.isBusy(); }

signals:
    void noteFinished();

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    struct Pictures;

    QLayout *createComparison();
    QLayout *createRecipes(QAction *shrink);
    QLayout *createVerdicts(const ReviewActions &actions);
    void follow();
    void showFacts();
    void showShrunk();
    void showJudgement();
    void readPictures();
    void showPictures(const Pictures &pictures);
    void saveNote();

    Workspace &m_workspace;
    OpenCampaign &m_campaign;
    CaseList &m_list;
    std::int64_t m_campaignId = -1;
    int m_case = -1;
    QWidget *m_content;
    ElidedLabel *m_title;
    ElidedLabel *m_source;
    std::array<Picture *, 3> m_pictures{};
    std::array<ElidedLabel *, 3> m_captions{};
    std::array<PredictionBars *, 2> m_predictions{};
    QLabel *m_facts;
    ImageStrip *m_steps;
    QLabel *m_recipe;
    Picture *m_shrunkPicture;
    QLabel *m_shrunk;
    QPushButton *m_shrink = nullptr;
    ElidedLabel *m_verdict;
    std::array<QPushButton *, 4> m_verdictButtons{};
    QLineEdit *m_note;
    JobChannel m_reader;
};

} // namespace latentlens
