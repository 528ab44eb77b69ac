#pragma once

#include <QWidget>

class QComboBox;

namespace latentlens {

class Workspace;

/// Chooses the vector space, the projection, its dimensions, and for a boundary its two classes.
class ProjectionBar : public QWidget
{
    Q_OBJECT

public:
    explicit ProjectionBar(Workspace &workspace);

    /// The two classes' boxes, shown for a boundary alone. They are placed apart, since they need the room.
    QWidget *boundaryRow() const { return m_boundaryRow; }

private:
    void showWanted();
    void chooseMethod();
    void request();

    Workspace &m_workspace;
    QComboBox *m_space;
    QComboBox *m_method;
    QComboBox *m_dimensions;
    QComboBox *m_first;
    QComboBox *m_second;
    QWidget *m_boundaryRow;
    std::vector<std::string> m_classNames;
};

} // namespace latentlens
