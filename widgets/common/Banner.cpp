#include "widgets/common/Banner.h"

#include "widgets/common/Icons.h"
#include "widgets/state/Strings.h"

#include <QPushButton>

namespace latentlens {

Banner::Banner(bool closable)
    : Panel("card", 4)
    , m_icon(new QToolButton)
    , m_text(wrappingLabel())
    , m_fixButton(new QPushButton(tr("Apply the fix")))
{
    m_icon->setFocusPolicy(Qt::NoFocus);
    m_icon->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_fixButton->setObjectName("fix");
    m_fixButton->setAutoDefault(false);
    QHBoxLayout *line = row({m_icon, m_text, m_fixButton});
    line->setStretch(1, 1);
    column()->addLayout(line);
    // A copy, since applying the fix may replace this banner's finding.
    connect(m_fixButton, &QPushButton::clicked, this, [this] { emit fixRequested(std::map(m_fix)); });
    if (closable) {
        QAction *dismiss = createAction(this, "dismiss", "close", tr("Dismiss"));
        line->addWidget(toolButton(dismiss));
        connect(dismiss, &QAction::triggered, this, [this] {
            hide();
            emit dismissed();
        });
    }
    hide();
}

void Banner::showError(const Error &error)
{
    m_fix = error.fix();
    const QStringList lines{pathText(error.file()), qs(error.cause() + " " + error.remedy())};
    present(lines.join('\n').trimmed(), "banner-error", themedIcon("warning", Theme::Role::Danger));
}

void Banner::showFinding(const Finding &finding)
{
    m_fix = finding.fix;
    if (finding.severity == Finding::Severity::Warning)
        present(qs(finding.message), "banner-warning", themedIcon("warning", Theme::Role::Warning));
    else
        present(qs(finding.message), "card", themedIcon("info", Theme::Role::Muted));
}

void Banner::present(const QString &text, const char *role, const QIcon &icon)
{
    QStringList changes;
    for (const auto &[name, value] : m_fix)
        changes << qs(name) + ": " + qs(value);
    m_fixButton->setToolTip(plainToolTip(changes.join('\n')));
    m_fixButton->setVisible(!m_fix.empty());
    m_text->setText(text);
    m_icon->setIcon(icon);
    Theme::setStyleProperty(this, "role", role);
    show();
}

} // namespace latentlens
