#pragma once

#include "widgets/pages/cases/CaseList.h"

#include <QKeySequence>

class QAction;
class QWidget;

namespace latentlens {

/// All that a reviewer can do with a key.
class ReviewActions : public QObject
{
    Q_OBJECT

public:
    ReviewActions(Workspace &workspace, OpenCampaign &campaign, CaseList &list, QWidget *parent);

    /// Nothing can be judged while the cases are out of sight.
    void setActive(bool active);

    QList<QAction *> editActions() const { return m_edit; }
    QList<QAction *> viewActions() const { return m_view; }
    QList<QAction *> exportActions() const { return m_exports; }
    QAction *action(const QString &name) const;

signals:
    void noteRequested();
    void cloudRequested();

private:
    QAction *add(const QString &name, const QString &icon, const QString &text,
                 const QList<QKeySequence> &keys, const std::function<void()> &run);
    void addVerdicts();
    void addMoves();
    void enable();
    void judgePicked(CaseVerdict verdict);
    void judgeListed(CaseVerdict verdict);
    void judgeAsGroup(CaseVerdict verdict, const QString &what, const std::vector<int> &cases);
    void stepThroughLog(bool forwards);
    void shrink();
    void showInCloud();
    void exportListed(bool asPictures);

    Workspace &m_workspace;
    OpenCampaign &m_campaign;
    CaseList &m_list;
    QWidget *m_parent;
    QList<QAction *> m_all;
    QList<QAction *> m_edit;
    QList<QAction *> m_view;
    QList<QAction *> m_exports;
    bool m_isActive = false;
};

} // namespace latentlens
