#pragma once

#include "core/data/readers/CasePack.h"
#include "core/store/CornerCase.h"
#include "core/store/LoadedStudy.h"
#include "core/store/Tally.h"

#include <limits>

// Reading campaigns needs neither the model nor the data. All of it is safe from any thread.
namespace latentlens {

/// Its result is a StudySet of its name and of campaignFormat, whose row N is the case N with the key "N".
struct Campaign
{
    std::int64_t id = 0; ///< Never used twice in a project.
    std::string name;
    std::string criterion;
    /// The flags of fuzz that it runs with, as they were typed.
    std::vector<std::pair<std::string, std::string>> arguments;
    std::vector<std::string> classNames; ///< As they were when it began.
    std::string space;                   ///< The key of the training table that it ran with.
    std::string modelHash;
    std::filesystem::path folder;
    bool isFinished = false; ///< If not, it is running, or was stopped or killed and can be resumed.

    std::int64_t iterations = 0;
    std::int64_t candidates = 0;
    std::int64_t failures = 0; ///< Repeats included.
    int caseCount = 0;         ///< The distinct failures, which are stored.
    double validityThreshold = std::numeric_limits<double>::quiet_NaN();
    std::vector<Tally> curve; ///< A few hundred points at most. The last is the present.

    /// For a result's input hashes, so that it stays with the campaign under any name.
    std::pair<std::string, std::string> asInput() const { return {"campaign " + std::to_string(id), space}; }
    std::filesystem::path casesFile() const { return folder / "cases.pack"; }
    std::filesystem::path originalsFile() const { return folder / "originals.pack"; }
};

enum class Validity { Unknown, Valid, Invalid };

/// The checks of validate, each as its bit in FailedChecks.
enum class ValidityCheck : std::uint8_t { Autoencoder, Fidelity, Familiarity };
inline const std::vector<std::string> validityCheckNames{"autoencoder", "fidelity", "familiarity"};

struct FailedChecks
{
    std::uint8_t bits = 0;

    void add(ValidityCheck check) { bits |= 1 << int(check); }
    bool has(ValidityCheck check) const { return (bits >> int(check) & 1) != 0; }
    bool any() const { return bits != 0; }
    std::vector<std::string> names() const;
};

/// All of a campaign but its pictures. A case's number is its position, and a running campaign only appends.
struct CampaignCases
{
    Campaign campaign;
    std::vector<CornerCase> cases;
    std::vector<Original> originals;
    std::vector<float> rebuildErrors; ///< The validator's, one for each case. NaN until it has seen the case.
    std::map<int, Variant> shrunk;    ///< By case. applyRecipe() on the original gives its picture.
    std::vector<FailedChecks> checks; ///< Of the first cases. Without them, the autoencoder alone has judged.

    FailedChecks failedChecks(int index) const;
    Validity validity(int index) const;
};

/// A campaign's pictures, 8-bit grey or RGB, as far as they were stored when this was made.
class CampaignImages
{
public:
    explicit CampaignImages(const Campaign &campaign);

    cv::Mat cornerCase(int index) const;
    /// By CornerCase::original.
    cv::Mat original(int index) const;

private:
    std::shared_ptr<const ImageDataset> m_cases;
    std::shared_ptr<const ImageDataset> m_originals;
};

/// The oldest first. Quick enough to poll.
std::vector<Campaign> listCampaigns(const Project &project);
std::optional<Campaign> findCampaign(const Project &project, const std::string &name);
/// Refuses an unknown name, and lists the known ones.
Campaign campaignNamed(const Project &project, const std::string &name);
/// Whether some process is fuzzing it now.
bool isRunning(const Campaign &campaign);
/// Refuses pictures or vectors that are no longer as they were written. It reads them all.
void verifyCampaignFiles(const Project &project, const Campaign &campaign);

CampaignCases readCases(const Project &project, const Campaign &campaign);

/// The errors of the first cases, in order. The autoencoder passes those under the threshold.
void storeValidity(Project &project, const Campaign &campaign, std::span<const float> rebuildErrors,
                   double threshold, std::span<const FailedChecks> checks = {});
void storeShrunk(Project &project, const Campaign &campaign, const std::map<int, Variant> &shrunk);

/// Where each original is in the study, if it still is.
std::vector<std::optional<SampleRef>> findOriginals(const LoadedStudy &study,
                                                    std::span<const Original> originals);

} // namespace latentlens
