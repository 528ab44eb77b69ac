#pragma once

#include "widgets/pages/cases/CaseList.h"

#include <QSplitter>

namespace latentlens {

class CaseGallery;
class CaseInspector;
class ReviewActions;

/// The groups and the audit, the gallery, and the inspector.
class ReviewTab : public QSplitter
{
    Q_OBJECT

public:
    ReviewTab(Workspace &workspace, OpenCampaign &campaign, CaseList &list);

    const ReviewActions &reviewActions() const { return *m_actions; }
    bool isBusy() const;

protected:
    void showEvent(QShowEvent *event) override;
    void hideEvent(QHideEvent *event) override;

private:
    QWidget *createGalleryPanel(OpenCampaign &campaign, CaseList &list);

    ReviewActions *m_actions;
    CaseGallery *m_gallery;
    CaseInspector *m_inspector;
};

} // namespace latentlens
