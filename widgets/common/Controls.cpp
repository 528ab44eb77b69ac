#include "widgets/common/Controls.h"

#include "widgets/common/Icons.h"
#include "widgets/state/Strings.h"

#include <QAction>
#include <QPainter>
#include <QStyle>

namespace latentlens {

QLabel *plainLabel(const QString &text, const char *role)
{
    auto *label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("role", role);
    return label;
}

QLabel *wrappingLabel(const QString &text, const char *role)
{
    QLabel *label = plainLabel(text, role);
    label->setWordWrap(true);
    // A long path has no place to wrap at, and must not widen the window.
    label->setMinimumWidth(40);
    return label;
}

ElidedLabel::ElidedLabel(const char *role)
{
    setTextFormat(Qt::PlainText);
    setProperty("role", role);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void ElidedLabel::setFullText(const QString &text)
{
    setText(text.simplified());
    setToolTip(plainToolTip(text));
}

void ElidedLabel::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    style()->drawItemText(&painter, contentsRect(), int(alignment()), palette(), isEnabled(),
                          fontMetrics().elidedText(text(), Qt::ElideMiddle, contentsRect().width()),
                          foregroundRole());
}

QAction *createAction(QObject *parent, const QString &name, const QString &icon, const QString &text,
                      const QKeySequence &shortcut)
{
    auto *action = new QAction(themedIcon(icon), text, parent);
    action->setObjectName(name);
    action->setShortcut(shortcut);
    if (!shortcut.isEmpty())
        action->setToolTip(
            QString("%1 (%2)").arg(action->toolTip(), shortcut.toString(QKeySequence::NativeText)));
    return action;
}

QToolButton *toolButton(QAction *action)
{
    auto *button = new QToolButton;
    button->setDefaultAction(action);
    button->setAutoRaise(true);
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QAction *separator(QObject *parent)
{
    auto *action = new QAction(parent);
    action->setSeparator(true);
    return action;
}

QHBoxLayout *row(std::initializer_list<QWidget *> widgets, int spacing)
{
    auto *layout = new QHBoxLayout;
    layout->setContentsMargins({});
    layout->setSpacing(spacing);
    for (QWidget *widget : widgets) {
        if (widget)
            layout->addWidget(widget,
                              widget->sizePolicy().horizontalPolicy() == QSizePolicy::Ignored ? 1 : 0);
        else
            layout->addStretch(1);
    }
    return layout;
}

Panel::Panel(const char *role, int margin)
    : m_column(new QVBoxLayout(this))
{
    setProperty("role", role);
    m_column->setContentsMargins(margin, margin, margin, margin);
    m_column->setSpacing(Theme::grid / 2);
}

void drawFitted(QPainter &painter, const QRect &place, const QImage &image)
{
    if (image.isNull())
        return painter.fillRect(place, Theme::colour(Theme::Role::Hover));
    QRect target({}, image.size().scaled(place.size(), Qt::KeepAspectRatio));
    target.moveCenter(place.center());
    const QSize pixels = target.size() * painter.device()->devicePixelRatio();
    const bool shrinks = pixels.width() < image.width();
    painter.drawImage(target, image.scaled(pixels, Qt::IgnoreAspectRatio,
                                           shrinks ? Qt::SmoothTransformation : Qt::FastTransformation));
}

} // namespace latentlens
