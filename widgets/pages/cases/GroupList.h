#pragma once

#include "widgets/pages/cases/CaseList.h"

#include <QListView>

namespace latentlens {

/// The groups, after one row for all of them. Each has a bar of its verdicts, and a click lists its cases.
class GroupList : public QListView
{
    Q_OBJECT

public:
    GroupList(OpenCampaign &campaign, CaseList &list);

protected:
    void currentChanged(const QModelIndex &current, const QModelIndex &previous) override;
    void focusInEvent(QFocusEvent *event) override;

private:
    class Rows;
    class Delegate;

    void follow(bool isRelisted);
    void choose(int row);

    CaseList &m_list;
    Rows *m_rows;
    bool m_isFollowing = false;
};

} // namespace latentlens
