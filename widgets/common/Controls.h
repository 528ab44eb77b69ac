#pragma once

#include <QBoxLayout>
#include <QFrame>
#include <QLabel>
#include <QToolButton>

// Small builders, so that every panel is spaced and styled alike.
namespace latentlens {

/// Never reads its text as markup. The role is one of the theme's.
QLabel *plainLabel(const QString &text = {}, const char *role = nullptr);
QLabel *wrappingLabel(const QString &text = {}, const char *role = nullptr);

/// One line that loses its middle rather than widening its panel, with the whole text as its tooltip.
class ElidedLabel : public QLabel
{
public:
    explicit ElidedLabel(const char *role = nullptr);
    void setFullText(const QString &text);

protected:
    void paintEvent(QPaintEvent *event) override;
};

QAction *createAction(QObject *parent, const QString &name, const QString &icon, const QString &text,
                      const QKeySequence &shortcut = {});
QToolButton *toolButton(QAction *action);
QAction *separator(QObject *parent);

/// A null entry is a stretch.
QHBoxLayout *row(std::initializer_list<QWidget *> widgets, int spacing = 4);

/// A rounded surface with a column of content.
class Panel : public QFrame
{
public:
    explicit Panel(const char *role = "panel", int margin = 8);
    QVBoxLayout *column() const { return m_column; }

private:
    QVBoxLayout *m_column;
};

/// Fits the image into the place. A small one is enlarged without smoothing.
void drawFitted(QPainter &painter, const QRect &place, const QImage &image);

} // namespace latentlens
