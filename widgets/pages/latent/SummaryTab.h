#pragma once

#include <QScrollArea>

namespace latentlens {

class Workspace;

/// The figures of whole sets, with the findings and the skipped samples that qualify them.
class SummaryTab : public QScrollArea
{
    Q_OBJECT

public:
    explicit SummaryTab(Workspace &workspace);

signals:
    void scoresRequested();

protected:
    void showEvent(QShowEvent *event) override;

private:
    void fill();

    Workspace &m_workspace;
};

} // namespace latentlens
