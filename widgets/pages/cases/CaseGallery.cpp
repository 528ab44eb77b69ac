#include "widgets/pages/cases/CaseGallery.h"

#include "widgets/common/Controls.h"
#include "widgets/common/Icons.h"
#include "widgets/pages/cases/VerdictLooks.h"
#include "widgets/state/Strings.h"

#include <QMouseEvent>
#include <QPainter>

namespace latentlens {
namespace {

using enum Theme::Role;

constexpr int badgeSide = 16;
constexpr int captionHeight = 16;

void paintBadge(QPainter &painter, const QPoint &corner, const char *icon, Theme::Role colour, bool isFilled)
{
    const QRect place(corner, QSize(badgeSide, badgeSide));
    painter.setPen(QPen(Theme::colour(isFilled ? Surface : colour), 1));
    painter.setBrush(Theme::colour(isFilled ? colour : Surface));
    painter.drawEllipse(place);
    themedIcon(icon, isFilled ? Surface : colour).paint(&painter, place.adjusted(2, 2, -2, -2));
}

} // namespace

CaseGallery::CaseGallery(OpenCampaign &campaign, CaseList &list)
    : Gallery(list)
    , m_campaign(campaign)
    , m_list(list)
    , m_thumbnails(campaign)
{
    setObjectName("caseGallery");
    setAccessibleName(tr("Corner cases"));
    setPicturesPerCell(2);
    connect(this, &Gallery::rowChosen, this, [this](int row) { m_list.choose(row, m_keyPick); });
    connect(&list, &CaseList::currentChanged, this, [this] {
        setCurrentRow(m_list.currentRow());
        viewport()->update();
    });
    connect(&m_thumbnails, &CaseThumbnails::arrived, this, [this] { viewport()->update(); });
}

void CaseGallery::setOriginalsShown(bool shown)
{
    m_showsOriginals = shown;
    setPicturesPerCell(shown ? 2 : 1);
}

void CaseGallery::paintClass(QPainter &painter, const QRect &picture, int classIndex,
                             const QString &prefix) const
{
    painter.fillRect(picture.left(), picture.bottom() - 1, picture.width(), 3,
                     classColours().colour(classIndex));
    painter.setPen(Theme::colour(Muted));
    const QString name = prefix + qs(m_campaign.data()->campaign.classNames[classIndex]);
    painter.drawText(QRect(picture.left(), picture.bottom() + 2, picture.width(), captionHeight),
                     Qt::AlignCenter,
                     painter.fontMetrics().elidedText(name, Qt::ElideRight, picture.width()));
}

void CaseGallery::paintCell(QPainter &painter, int row) const
{
    const JudgedCases judged = m_campaign.judged();
    const int number = m_list.listed()[row];
    const CornerCase &found = judged.data.cases[number];
    if (m_list.isPicked(row)) {
        painter.setPen(QPen(Theme::colour(Accent), row == m_list.currentRow() ? 2 : 0.6));
        painter.setBrush(Theme::colour(AccentSoft));
        painter.drawRoundedRect(QRectF(cellRect(row)).adjusted(1, 1, -1, -1), 4, 4);
    }
    const QRect picture = pictureRect(row, m_showsOriginals ? 1 : 0);
    drawFitted(painter, picture, m_thumbnails.cornerCase(number));
    if (m_showsOriginals) {
        drawFitted(painter, pictureRect(row, 0), m_thumbnails.original(found.original));
        paintClass(painter, picture, found.prediction(), "→");
    }
    paintClass(painter, pictureRect(row, 0), found.label, {});

    // On the original where that is shown, so that nothing covers the case.
    QPoint corner = pictureRect(row, 0).topLeft() + QPoint(1, 1);
    const auto add = [&](const char *icon, Theme::Role colour, bool isFilled) {
        paintBadge(painter, corner, icon, colour, isFilled);
        corner.rx() += badgeSide + 2;
    };
    const Judgement &judgement = judged.judgements[number];
    if (judgement.verdict != CaseVerdict::None)
        add(lookOf(judgement.verdict).icon, lookOf(judgement.verdict).colour, judgement.seen == Seen::Singly);
    if (judged.data.validity(number) == Validity::Invalid)
        add("warning", Warning, false);
    if (!judgement.note.empty())
        add("note", Text, false);
}

void CaseGallery::mousePressEvent(QMouseEvent *event)
{
    using enum CaseList::Pick;
    const Qt::KeyboardModifiers keys = event->modifiers();
    m_list.choose(rowAt(event->pos()), keys.testFlag(Qt::ShiftModifier)     ? Range
                                       : keys.testFlag(Qt::ControlModifier) ? Toggle
                                                                            : Only);
}

void CaseGallery::keyPressEvent(QKeyEvent *event)
{
    m_keyPick = event->modifiers().testFlag(Qt::ShiftModifier) ? CaseList::Pick::Range : CaseList::Pick::Only;
    Gallery::keyPressEvent(event);
}

} // namespace latentlens
