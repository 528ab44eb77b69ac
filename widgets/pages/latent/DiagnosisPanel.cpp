#include "widgets/pages/latent/DiagnosisPanel.h"

#include "core/base/Text.h"
#include "core/diagnosis/Detector.h"
#include "widgets/common/EmptyState.h"
#include "widgets/common/Icons.h"
#include "widgets/pages/latent/Linking.h"
#include "widgets/state/Strings.h"

#include <QComboBox>
#include <QListWidget>
#include <QPainter>
#include <QPushButton>
#include <QStackedWidget>
#include <QStyledItemDelegate>

namespace latentlens {
namespace {

enum Role { ClassRole = Qt::UserRole, SentenceRole, StandsOutRole };

/// A class's name over its sentence. Only the current one is shown whole, which keeps a thousand of them
/// quick.
class SentenceDelegate : public QStyledItemDelegate
{
public:
    SentenceDelegate(QListWidget *list, Workspace &workspace)
        : QStyledItemDelegate(list)
        , m_list(list)
        , m_workspace(workspace)
    {
    }

    QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex &index) const override
    {
        const QFontMetrics small(Theme::smallFont());
        const int width = m_list->viewport()->width() - 2 * margin;
        const int sentence =
            isWhole(index)
                ? small.boundingRect(0, 0, width, 0, Qt::TextWordWrap, index.data(SentenceRole).toString())
                      .height()
                : small.height();
        return {width, option.fontMetrics.height() + sentence + 2 * margin};
    }

    void paint(QPainter *painter, const QStyleOptionViewItem &option, const QModelIndex &index) const override
    {
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(option.state & QStyle::State_HasFocus ? QPen(Theme::colour(Theme::Role::Accent))
                                                              : Qt::NoPen);
        painter->setBrush(option.state & QStyle::State_Selected
                              ? QBrush(Theme::colour(Theme::Role::AccentSoft))
                              : Qt::NoBrush);
        painter->drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);

        const QRect inside = option.rect.adjusted(margin, margin, -margin, -margin);
        const int line = option.fontMetrics.height();
        colourChip(classColoursOf(m_workspace).colour(index.data(ClassRole).toInt()))
            .paint(painter, QRect(inside.topLeft(), QSize(14, line)));
        if (index.data(StandsOutRole).toBool())
            themedIcon("warning", Theme::Role::Warning)
                .paint(painter, QRect(inside.right() - 14, inside.top(), 14, line));
        const QRect name(inside.left() + 20, inside.top(), inside.width() - 40, line);
        painter->setPen(Theme::colour(Theme::Role::Text));
        painter->drawText(
            name, Qt::AlignLeft,
            option.fontMetrics.elidedText(index.data().toString(), Qt::ElideMiddle, name.width()));

        const QString sentence = index.data(SentenceRole).toString();
        painter->setFont(Theme::smallFont());
        painter->setPen(Theme::colour(Theme::Role::Muted));
        painter->drawText(inside.adjusted(0, line, 0, 0), Qt::TextWordWrap,
                          isWhole(index)
                              ? sentence
                              : painter->fontMetrics().elidedText(sentence, Qt::ElideRight, inside.width()));
        painter->restore();
    }

private:
    static constexpr int margin = 4;

    bool isWhole(const QModelIndex &index) const
    {
        return index.row() == m_list->currentRow() ||
               (index.row() < 10 && index.data(StandsOutRole).toBool());
    }

    QListWidget *m_list;
    Workspace &m_workspace;
};

} // namespace

DiagnosisPanel::DiagnosisPanel(Workspace &workspace)
    : m_workspace(workspace)
    , m_set(new QComboBox)
    , m_list(new QListWidget)
    , m_empty(new EmptyState)
    , m_stack(new QStackedWidget)
    , m_evidence(new QWidget)
    , m_figures(new ElidedLabel)
{
    m_set->setAccessibleName(tr("Set in focus"));
    m_set->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_set->setMinimumContentsLength(6);
    m_list->setObjectName("diagnoses");
    m_list->setAccessibleName(tr("What stands out"));
    m_list->setFrameShape(NoFrame);
    m_list->setItemDelegate(new SentenceDelegate(m_list, workspace));
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    m_list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_list->setResizeMode(QListView::Adjust);
    m_stack->addWidget(m_empty);
    m_stack->addWidget(m_list);
    auto *grid = new QGridLayout(m_evidence);
    grid->setContentsMargins({});
    grid->setSpacing(4);
    m_figures->setFont(Theme::smallFont());
    grid->addWidget(m_figures, 0, 0, 1, 2);
    for (int index = 0; const Detector &detector : detectors()) {
        QPushButton *button = m_buttons.emplace_back(new QPushButton);
        button->setObjectName(QString("show-") + detector.code);
        button->setFont(Theme::smallFont());
        button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        button->setStyleSheet("padding: 2px 4px; min-height: 0");
        grid->addWidget(button, 1 + index / 2, index % 2);
        connect(button, &QPushButton::clicked, this, [this, index] { showEvidence(index); });
        ++index;
    }
    column()->addLayout(row({plainLabel(tr("What stands out"), "heading"), nullptr, m_set}));
    column()->addWidget(m_stack, 1);
    column()->addWidget(m_evidence);

    Selection &selection = workspace.selection();
    const auto choose = [this](QListWidgetItem *item) {
        showClass(m_workspace, item->data(ClassRole).toInt(), m_workspace.selection().focusSet());
    };
    connect(m_list, &QListWidget::itemClicked, this, choose);
    connect(m_list, &QListWidget::itemActivated, this, choose);
    connect(m_list, &QListWidget::currentRowChanged, m_list, &QListView::doItemsLayout, Qt::QueuedConnection);
    connect(m_set, &QComboBox::activated, this,
            [&selection](int index) { selection.setFocus(selection.focusClass(), index + 1); });
    connect(m_empty, &EmptyState::stepRequested, this,
            [this] { m_set->count() == 0 ? emit setRequested() : m_workspace.diagnose(); });
    whenShownDataChanges(workspace, this, [this] { showDiagnosis(); });
    connect(&workspace, &Workspace::diagnosisChanged, this, &DiagnosisPanel::showDiagnosis);
    showDiagnosis();
}

void DiagnosisPanel::showDiagnosis()
{
    const SnapshotPointer snapshot = m_workspace.snapshot();
    m_set->clear();
    for (int set = 1; snapshot && set < snapshot->study.setCount(); ++set)
        m_set->addItem(setNameOf(m_workspace, set));
    m_set->setCurrentIndex(m_workspace.selection().focusSet() - 1);
    m_set->setVisible(m_set->count() > 0);

    if (!snapshot || snapshot->isPartial || m_workspace.isDiagnosing())
        m_empty->setMessage(tr("Each class gets a sentence here, once it has been compared with training."));
    else if (m_set->count() == 0)
        m_empty->setMessage(tr("A set is judged against training, so this needs a second one."),
                            tr("Add a set…"));
    else
        m_empty->setMessage(tr("The diagnosis was stopped."), tr("Diagnose"));

    const std::shared_ptr diagnosis = m_workspace.diagnosis();
    m_stack->setCurrentIndex(diagnosis ? 1 : 0);
    if (std::exchange(m_shown, diagnosis) != diagnosis) {
        m_list->clear();
        for (const int index : diagnosis ? diagnosis->ranking : std::vector<int>()) {
            auto *item = new QListWidgetItem(classNameOf(m_workspace, index).simplified(), m_list);
            item->setData(ClassRole, index);
            item->setData(SentenceRole, qs(diagnosis->perClass[index].sentence));
            item->setData(StandsOutRole, !diagnosis->perClass[index].symptoms.empty());
            item->setToolTip(plainToolTip(qs(diagnosis->perClass[index].sentence)));
        }
    }
    showFocus();
}

void DiagnosisPanel::showFocus()
{
    const std::shared_ptr diagnosis = m_workspace.diagnosis();
    const int focus = m_workspace.selection().focusClass();
    m_evidence->setVisible(diagnosis && focus != noClass);
    if (!diagnosis || focus == noClass)
        return;
    const ClassDiagnosis &found = diagnosis->perClass[focus];
    m_list->setCurrentRow(found.rank - 1);
    QStringList figures;
    if (found.rival != noClass)
        figures << tr("Rival: %1.").arg(classNameOf(m_workspace, found.rival));
    if (!std::isnan(found.misclassifiedShare))
        figures << tr("%1% of LSCD from errors.").arg(std::lround(100 * found.misclassifiedShare));
    m_figures->setFullText(figures.join(' '));
    for (std::size_t kind = 0; const Detector &detector : detectors()) {
        const std::string &obstacle = diagnosis->detections[kind].obstacle;
        const auto count = std::ssize(rowsOf(kind));
        QPushButton *button = m_buttons[kind++];
        button->setText(
            QString("%1: %2").arg(detector.title, obstacle.empty() ? qs(grouped(count)) : tr("no data")));
        button->setToolTip(plainToolTip(qs(obstacle.empty() ? detector.meaning : obstacle)));
        button->setEnabled(count > 0);
    }
}

std::vector<int> DiagnosisPanel::rowsOf(std::size_t kind) const
{
    const Selection &selection = m_workspace.selection();
    return m_workspace.diagnosis()->detections[kind].rows(
        selection.focusClass(), m_workspace.snapshot()->study.tables[selection.focusSet()]->labels);
}

void DiagnosisPanel::showEvidence(std::size_t kind)
{
    showRows(m_workspace, rowsOf(kind),
             QString("%1, %2").arg(classNameOf(m_workspace, m_workspace.selection().focusClass()),
                                   QString(detectors()[kind].title).toLower()));
}

} // namespace latentlens
