#include "widgets/state/Marks.h"

#include "core/base/Text.h"
#include "widgets/state/Strings.h"

#include <algorithm>

namespace latentlens {
namespace {

std::vector<int> without(std::span<const int> points, std::span<const int> others)
{
    std::vector<int> rest;
    std::ranges::set_difference(points, others, std::back_inserter(rest));
    return rest;
}

QString samples(std::span<const int> points)
{
    return qs(counted(std::ssize(points), "sample"));
}

} // namespace

class Marks::Change : public QUndoCommand
{
public:
    Change(Marks &marks, MarkName mark, std::vector<int> added, std::vector<int> removed)
        : m_marks(marks)
        , m_snapshot(marks.m_snapshot)
        , m_mark(std::move(mark))
        , m_added(std::move(added))
        , m_removed(std::move(removed))
    {
    }

    void redo() override { m_marks.apply(m_mark, m_snapshot, m_added, m_removed); }
    void undo() override { m_marks.apply(m_mark, m_snapshot, m_removed, m_added); }

private:
    Marks &m_marks;
    SnapshotPointer m_snapshot;
    MarkName m_mark;
    std::vector<int> m_added;
    std::vector<int> m_removed;
};

Marks::Marks()
{
    m_undoStack.setUndoLimit(200);
    // The screen must not go on showing a change that the project does not hold.
    connect(&m_writer, &JobChannel::failed, this, [this] {
        if (m_undoStack.count() > 0) {
            m_undoStack.clear();
            reload();
        }
    });
}

void Marks::setSource(const std::shared_ptr<Project> &project, const SnapshotPointer &snapshot)
{
    if (project != m_project)
        m_undoStack.clear();
    const bool samePoints = m_snapshot && snapshot && snapshot->hasSamePoints(*m_snapshot);
    m_project = project;
    m_snapshot = snapshot;
    if (!samePoints)
        m_points.clear();
    reload();
}

void Marks::reload()
{
    if (!canChange())
        return;
    m_writer.submit(tr("Reading tags"), [this, project = m_project, snapshot = m_snapshot,
                                         changeCount = m_changeCount](Context &) {
        std::map<MarkName, std::vector<int>> stored;
        for (const auto &[mark, ids] : project->marks()) {
            if (std::vector points = snapshot->pointsOf(snapshot->study.find(ids)); !points.empty())
                stored[mark] = std::move(points);
        }
        return [this, snapshot, changeCount, stored] {
            if (snapshot != m_snapshot)
                return;
            if (changeCount != m_changeCount)
                return reload();
            if (std::exchange(m_points, stored) != stored)
                emit changed({});
        };
    });
}

std::span<const int> Marks::points(const MarkName &mark) const
{
    const auto found = m_points.find(mark);
    return found == m_points.end() ? std::span<const int>() : found->second;
}

QStringList Marks::tagsOf(int point) const
{
    QStringList tags;
    for (const auto &[mark, points] : m_points) {
        if (mark.kind == MarkName::Kind::Tag && std::ranges::binary_search(points, point))
            tags << qs(mark.name);
    }
    return tags;
}

void Marks::add(const MarkName &mark, std::vector<int> points)
{
    std::ranges::sort(points);
    const std::vector added = without(points, this->points(mark));
    push(tr("tagging %1").arg(samples(added)), mark, added, {});
}

void Marks::remove(const MarkName &mark, std::vector<int> points)
{
    std::ranges::sort(points);
    const std::vector removed = without(points, without(points, this->points(mark)));
    push(tr("removing \"%1\" from %2").arg(plainCaption(qs(mark.name)), samples(removed)), mark, {}, removed);
}

void Marks::assign(const MarkName &mark, std::vector<int> points)
{
    std::ranges::sort(points);
    push(tr("saving \"%1\"").arg(plainCaption(qs(mark.name))), mark, without(points, this->points(mark)),
         without(this->points(mark), points));
}

void Marks::push(const QString &text, const MarkName &mark, std::vector<int> added, std::vector<int> removed)
{
    if (!canChange() || mark.name.empty() || (added.empty() && removed.empty()))
        return;
    auto *change = new Change(*this, mark, std::move(added), std::move(removed));
    change->setText(text);
    m_undoStack.push(change);
}

void Marks::apply(const MarkName &mark, const SnapshotPointer &from, const std::vector<int> &added,
                  const std::vector<int> &removed)
{
    ++m_changeCount;
    // It never checks for a cancel, so closing the window waits for it.
    m_writer.submit(tr("Saving tags"), [project = m_project, mark, from, added, removed](Context &) {
        project->changeMark(mark, from->study.idsOf(from->samplesOf(added)),
                            from->study.idsOf(from->samplesOf(removed)));
        return nullptr;
    });
    if (!m_snapshot)
        return;
    std::vector gained = m_snapshot->translate(*from, added);
    const std::vector lost = m_snapshot->translate(*from, removed);
    std::vector<int> now;
    std::ranges::set_union(without(points(mark), lost), gained, std::back_inserter(now));
    if (now.empty())
        m_points.erase(mark);
    else
        m_points[mark] = std::move(now);
    gained.append_range(lost);
    emit changed(gained);
}

} // namespace latentlens
