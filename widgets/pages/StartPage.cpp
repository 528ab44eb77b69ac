#include "widgets/pages/StartPage.h"

#include "widgets/common/Controls.h"
#include "widgets/common/Icons.h"
#include "widgets/state/Strings.h"

#include <QAction>
#include <QFileInfo>
#include <QListWidget>
#include <QPushButton>

namespace latentlens {
namespace {

constexpr int contentWidth = 760;

QPushButton *buttonFor(QAction *action, bool isPrimary)
{
    auto *button = new QPushButton(action->iconText());
    button->setObjectName(action->objectName());
    button->setProperty("primary", isPrimary);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    return button;
}

Panel *card(const char *role, const QString &heading, const QString &text, QPushButton *button)
{
    auto *panel = new Panel(role, 3 * Theme::grid);
    panel->column()->setSpacing(Theme::grid);
    panel->column()->addWidget(plainLabel(heading, "heading"));
    QLabel *description = wrappingLabel(text, "muted");
    description->setAlignment(Qt::AlignTop);
    description->setMinimumHeight(4 * description->fontMetrics().lineSpacing());
    panel->column()->addWidget(description);
    panel->column()->addStretch();

    panel->column()->addWidget(button, 0, Qt::AlignLeft);
    panel->setFixedWidth((contentWidth - 2 * Theme::grid) / 2);
    return panel;
}

} // namespace

StartPage::StartPage(QAction *openSample, QAction *importData, QAction *openProject)
    : m_dropTarget(card(
          "drop-target", tr("Your model and data"),
          tr("Drop them anywhere here: a TorchScript, ONNX or weights file with class folders, tables or "
             "arrays. Ready-made vectors need no model."),
          buttonFor(importData, false)))
    , m_recent(new QListWidget)
{
    auto *logo = new QLabel;
    logo->setPixmap(applicationIcon().pixmap(QSize(64, 64), devicePixelRatio()));
    auto *words = new QVBoxLayout;
    words->setSpacing(0);
    words->addWidget(plainLabel("LatentLens", "title"));
    words->addWidget(
        plainLabel(tr("See how well your test data exercises a network, class by class."), "muted"));
    QHBoxLayout *header = row({logo}, 2 * Theme::grid);
    header->addLayout(words, 1);

    auto *recent = new Panel("panel", 2 * Theme::grid);
    m_noRecent = plainLabel(tr("The projects that you open will be listed here."), "muted");
    m_recent->setObjectName("recentProjects");
    m_recent->setAccessibleName(tr("Recent projects"));
    m_recent->setFrameShape(QFrame::NoFrame);
    m_recent->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_recent->setTextElideMode(Qt::ElideMiddle);
    recent->column()->addLayout(
        row({plainLabel(tr("Recent projects"), "heading"), nullptr, buttonFor(openProject, false)}));
    recent->column()->addWidget(m_noRecent);
    recent->column()->addWidget(m_recent);
    const auto choose = [this](QListWidgetItem *item) {
        emit projectChosen(item->data(Qt::UserRole).toString());
    };
    connect(m_recent, &QListWidget::itemClicked, this, choose);
    connect(m_recent, &QListWidget::itemActivated, this, choose);

    auto *content = new QWidget;

    auto *column = new QVBoxLayout(content);
    column->setContentsMargins({});
    column->setSpacing(2 * Theme::grid);
    column->addLayout(header);
    column->addSpacing(Theme::grid);
    column->addLayout(
        row({card("panel", tr("The sample"),
                  tr("A LeNet-5 on 16,000 Fashion-MNIST images. Watch its latent space fill, then click "
                     "the longest bar to see which images spread that class."),
                  buttonFor(openSample, true)),
             m_dropTarget},
            2 * Theme::grid));
    column->addWidget(recent);
    auto *layout = new QVBoxLayout(this);
    layout->addStretch(2);
    layout->addWidget(content, 0, Qt::AlignHCenter);
    layout->addStretch(3);
}

void StartPage::setRecentProjects(const QStringList &folders)
{
    m_recent->clear();
    for (const QString &folder : folders) {
        const QFileInfo info(folder);
        auto *item = new QListWidgetItem(themedIcon("folder"),
                                         QString("%1   (%2)").arg(info.fileName(), info.path()), m_recent);
        item->setData(Qt::UserRole, folder);
        item->setToolTip(plainToolTip(folder));
    }
    m_recent->setFixedHeight(m_recent->count() * std::max(0, m_recent->sizeHintForRow(0)) + Theme::grid);
    m_recent->setVisible(!folders.isEmpty());
    m_noRecent->setVisible(folders.isEmpty());
}

void StartPage::setDropHovering(bool hovering)
{
    Theme::setStyleProperty(m_dropTarget, "active", hovering);
}

} // namespace latentlens
