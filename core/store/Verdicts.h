#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace latentlens {

class Project;
struct Campaign;

enum class CaseVerdict { None, RealFailure, InvalidImage, WrongLabel, Unsure };
enum class Seen { No, Singly, WithGroup };

/// As the command line and the database spell them: none, real, invalid, wrong-label, unsure.
std::span<const std::string> verdictNames();
/// not-seen, singly, group.
std::span<const std::string> seenNames();

/// What a reviewer has said of one corner case.
struct Judgement
{
    CaseVerdict verdict = CaseVerdict::None;
    Seen seen = Seen::No;
    std::string note;

    bool operator==(const Judgement &) const = default;
};

/// One act of a reviewer, which is undone as a whole.
struct ReviewStep
{
    enum class Kind {
        Single, ///< Each of the cases was looked at.
        Group,  ///< Passes over the cases that were judged singly.
        Note,
    };

    Kind kind = Kind::Single;
    CaseVerdict verdict = CaseVerdict::None; ///< None takes a verdict back.
    std::string text;                        ///< The note, or what the group was.
    std::vector<int> cases;

    /// Gives how many it changed. Cases past the end of the judgements are passed over.
    int applyTo(std::span<Judgement> judgements) const;
    bool operator==(const ReviewStep &) const = default;
};

/// All steps in their order. The last ones may have been undone.
struct ReviewLog
{
    std::vector<ReviewStep> steps;
    std::size_t doneCount = 0;

    /// By case number.
    std::vector<Judgement> judgements(int caseCount) const;
    bool operator==(const ReviewLog &) const = default;
};

/// Cases drawn at random, in the order of the draw.
struct AuditSample
{
    std::uint64_t seed = 0;
    int population = 0;
    std::string scope; ///< What the population was, in words.
    std::vector<int> cases;

    bool operator==(const AuditSample &) const = default;
};

/// The review of one campaign. Each call is one transaction, and may come from any thread or process.
class VerdictStore
{
public:
    VerdictStore(const Project &project, const Campaign &campaign);

    ReviewLog log() const;
    /// Forgets the steps that were undone.
    void add(const ReviewStep &step);
    /// False if there was no such step.
    bool undo();
    bool redo();

    std::optional<AuditSample> audit() const;
    void setAudit(const AuditSample &sample);

private:
    const Project &m_project;
    std::int64_t m_campaign;
};

/// By case number, which is the case's row in the campaign's set.
std::vector<Judgement> storedJudgements(const Project &project, const Campaign &campaign);

} // namespace latentlens
