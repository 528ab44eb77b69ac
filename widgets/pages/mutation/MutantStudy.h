#pragma once

#include "core/mutation/correlation/CorrelationStudy.h"
#include "core/mutation/sweep/KillVerdicts.h"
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
    std::shared_ptr<const CorrelationStudy> figures() const { return m_found.figures; }
    /// The one that the figures were made from. The workspace's may be newer.
    SnapshotPointer snapshot() const { return m_found.snapshot; }
    /// In every state, baselines included.
    const std::vector<Mutant> &storedMutants() const { return m_found.mutants; }
    /// DeepCrime's. There are none without repeats.
    const std::vector<mutation::FaultVerdict> &verdicts() const { return m_found.verdicts; }

    /// Those of correlate.
    Arguments arguments() const;
    void setArgument(const std::string &name, const std::string &value);
    /// Nothing is computed while nobody looks.
    void setWatched(bool isWatched);
    JobChannel &scorer() { return m_scorer; }

    Choice choice() const { return m_choice; }
    void choose(Choice choice);

signals:
    /// Also stands for a change of the choice.
    void changed();
    void choiceChanged();

private:
    enum class Need { None, NewMutantsOnly, All };

    struct Found
    {
        SnapshotPointer snapshot;
        std::vector<Mutant> mutants;
        std::shared_ptr<const CorrelationStudy> figures;
        std::vector<mutation::FaultVerdict> verdicts;
    };

    void ask(Need need);
    void startScoring();
    void install(const Found &found);

    Workspace &m_workspace;
    Arguments m_arguments;
    Found m_found;
    Choice m_choice;
    Need m_need = Need::All;
    bool m_isWatched = false;
    JobChannel m_scorer;
};

} // namespace latentlens
