#pragma once

#include "widgets/common/Gallery.h"
#include "widgets/pages/cases/CaseList.h"
#include "widgets/pages/cases/CaseThumbnails.h"

namespace latentlens {

/// The listed cases, each beside its original and with its verdict. Shift and Ctrl pick several.
class CaseGallery : public Gallery
{
    Q_OBJECT

public:
    CaseGallery(OpenCampaign &campaign, CaseList &list);

    void setOriginalsShown(bool shown);
    bool isBusy() const { return m_thumbnails.isBusy(); }

protected:
    void paintCell(QPainter &painter, int row) const override;
    void mousePressEvent(QMouseEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    void paintClass(QPainter &painter, const QRect &picture, int classIndex, const QString &prefix) const;

    OpenCampaign &m_campaign;
    CaseList &m_list;
    mutable CaseThumbnails m_thumbnails;
    bool m_showsOriginals = true;
    CaseList::Pick m_keyPick = CaseList::Pick::Only;
};

} // namespace latentlens
