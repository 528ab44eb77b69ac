#pragma once

#include "core/analyses/correlation/CorrelationStudy.h"
#include "widgets/state/Workspace.h"

namespace latentlens {

/// What the panels of the Mutation page share: the figures of correlate, which follow the project, and the
/// mutant, set and class that are chosen.
class MutantStudy : public QObject
{
    Q_OBJECT

public:
    struct Choice
    {
        int mutant = -1; ///< Among MutantScores::mutants.
        int set = 0;     ///< Among StudyPoints::sets.
        int classIndex = noClass;

        bool operator==(const Choice &) const = default;
    };

    explicit MutantStudy(Workspace &workspace);

    Workspace &workspace() const { return m_workspace; }
    /// Null while no mutant is finished, or there is no set to score them on.
    std::shared_ptr<const CorrelationStudy> figures() const { return m_figures; }
    /// The one that the figures were made from. The workspace's may be newer.
    SnapshotPointer snapshot() const { return m_snapshot; }
    /// In every state, baselines included.
    const std::vector<Mutant> &storedMutants() const { return m_mutants; }

    /// Those of correlate.
    Arguments arguments() const;
    void setArgument(const std::string &name, const std::string &value);
    /// Nothing is computed while nobody looks.
    void setWatched(bool isWatched);
    JobQueue &scorer() { return m_scorer; }

    Choice choice() const { return m_choice; }
    void choose(Choice choice);

signals:
    /// Also stands for a change of the choice.
    void changed();
    void choiceChanged();

private:
    enum class Need { None, NewMutantsOnly, All };

    void ask(Need need);
    void startScoring();
    void install(SnapshotPointer snapshot, std::vector<Mutant> mutants,
                 std::shared_ptr<const CorrelationStudy> figures);

    Workspace &m_workspace;
    Arguments m_arguments;
    SnapshotPointer m_snapshot;
    std::vector<Mutant> m_mutants;
    std::shared_ptr<const CorrelationStudy> m_figures;
    Choice m_choice;
    Need m_need = Need::All;
    bool m_isWatched = false;
    JobQueue m_scorer;
};

} // namespace latentlens
