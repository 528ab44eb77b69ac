#pragma once

#include "widgets/state/JobChannel.h"
#include "widgets/state/Snapshot.h"

#include <QUndoStack>

namespace latentlens {

/// Tags and saved selections. A change shows at once, can be undone, and is written in the background.
class Marks : public QObject
{
    Q_OBJECT

public:
    Marks();

    /// Reads the project's marks anew. Another project also clears the undo history.
    void setSource(const std::shared_ptr<Project> &project, const SnapshotPointer &snapshot);

    /// Each with its points, ascending.
    const std::map<MarkName, std::vector<int>> &all() const { return m_points; }
    std::span<const int> points(const MarkName &mark) const;
    QStringList tagsOf(int point) const;
    bool canChange() const { return m_project && m_snapshot && !m_snapshot->isPartial; }

    void add(const MarkName &mark, std::vector<int> points);
    void remove(const MarkName &mark, std::vector<int> points);
    /// Afterwards the mark holds just these.
    void assign(const MarkName &mark, std::vector<int> points);

    QUndoStack &undoStack() { return m_undoStack; }
    JobChannel &writer() { return m_writer; }

signals:
    /// With no points, any of them may have changed.
    void changed(const std::vector<int> &points);

private:
    class Change;

    void push(const QString &text, const MarkName &mark, std::vector<int> added, std::vector<int> removed);
    void apply(const MarkName &mark, const SnapshotPointer &from, const std::vector<int> &added,
               const std::vector<int> &removed);
    void reload();

    std::shared_ptr<Project> m_project;
    SnapshotPointer m_snapshot;
    std::map<MarkName, std::vector<int>> m_points;
    int m_changeCount = 0;
    QUndoStack m_undoStack;
    JobChannel m_writer;
};

} // namespace latentlens
