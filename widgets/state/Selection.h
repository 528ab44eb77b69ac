#pragma once

#include "core/diagnosis/Problem.h"
#include "widgets/state/Snapshot.h"

#include <QObject>

#include <set>

namespace latentlens {

class Marks;

/// By name, so that it outlasts a change of layer or model.
struct Filter
{
    std::set<std::string> hiddenSets;
    std::set<std::string> hiddenClasses;
    std::map<std::string, std::set<std::string>> hiddenGroups; ///< By column.
    std::optional<std::string> onlyClass;
    std::optional<MarkName> onlyMark;
    bool onlyErrors = false;

    bool showsClass(const std::string &name) const
    {
        return onlyClass ? *onlyClass == name : !hiddenClasses.contains(name);
    }
    bool operator==(const Filter &) const = default;
};

/// The one filter and the one selection that all views share. Filtering hides, selecting highlights, and a
/// hidden point is never selected. Both follow their samples' ids from one snapshot to the next.
class Selection : public QObject
{
    Q_OBJECT

public:
    enum class Combine { Replace, Add, Subtract };
    using Mask = std::vector<std::uint8_t>;

    explicit Selection(const Marks &marks);

    /// Emits nothing, since the views are about to read everything anew.
    void setSnapshot(const SnapshotPointer &snapshot);

    const Filter &filter() const { return m_filter; }
    void changeFilter(const std::function<void(Filter &)> &change);
    const Mask &visible() const { return m_visible; }

    const Mask &selected() const { return m_selected; }
    bool isEmpty() const { return m_count == 0; }
    /// What was selected, in a few words. It stays while a figure's selection turns out empty.
    QString description() const { return m_description; }
    /// How many of the points that were last asked for the filter kept out.
    std::int64_t hiddenCount() const { return m_hiddenCount; }
    bool isActive() const { return m_count > 0 || !m_description.isEmpty(); }
    void select(std::span<const int> points, const QString &description, Combine combine = Combine::Replace);
    /// Set -1 stands for all sets.
    void selectRows(int set, const std::function<bool(const SampleTable &, int row)> &test,
                    const QString &description, Combine combine = Combine::Replace);
    /// Until something else is selected. It outlasts a diagnosis that no longer finds it, as in a review.
    void selectProblem(const std::shared_ptr<const Problem> &problem);
    const std::shared_ptr<const Problem> &problem() const { return m_problem; }
    void clear() { select({}, {}); }

    /// The sample in the inspector, or -1.
    int current() const { return m_current; }
    void setCurrent(int point);

    /// The class and the set that the diagnosis and the charts speak of. An isolation follows the class.
    int focusClass() const { return m_focusClass; }
    int focusSet() const { return m_focusSet; }
    void setFocus(int classIndex, int set);

    /// The classes that keep a colour when there are too many for all to have one: the worst,
    /// and then the latest in focus.
    const std::vector<int> &pinnedClasses() const { return m_pinned; }

signals:
    void filterChanged();
    void changed();
    void currentChanged();
    void focusChanged();
    void focusSetChanged();

private:
    void mark(std::span<const int> points, const QString &description, Combine combine);
    void applyFilter();
    void carryOver(const Snapshot &from);
    void pin(int classIndex);

    const Marks &m_marks;
    SnapshotPointer m_snapshot;
    Filter m_filter;
    Mask m_visible;
    Mask m_selected;
    std::int64_t m_count = 0;
    std::int64_t m_hiddenCount = 0;
    QString m_description;
    std::shared_ptr<const Problem> m_problem;
    int m_current = -1;
    int m_focusClass = noClass;
    int m_focusSet = 0;
    std::vector<int> m_pinned;
    std::size_t m_nextPin = 0;
};

} // namespace latentlens
