#include "plugins/stability/setup/CheckSetUp.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "plugins/stability/setup/Trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace latentlens::stability {
namespace {

/// Fewer samples cannot show that a model is no better than chance.
constexpr std::size_t leastForChance = 20;
/// Above this, reading the file again is not worth its time.
constexpr double doubtfulAccuracy = 0.92;

class SetUp
{
public:
    SetUp(const Settings &settings, const Ensemble &ensemble, const Samples &samples, Progress &progress)
        : m_settings(settings)
        , m_ensemble(ensemble)
        , m_samples(samples)
        , m_progress(progress)
        , m_trial(samples, ensemble, progress)
    {
    }

    /// A wrong reading of the features can pass for a wrong order of the classes, so it comes first.
    void check() const
    {
        checkDump();
        checkPixels();
        checkFirstFeature();
        checkMissingValue();
        checkClassOrder();
        checkAccuracy();
    }

private:
    Error evidence(const Trial::Contest &contest, std::string_view reading, std::string remedy) const
    {
        return {Error::Kind::Usage, m_settings.samples.path,
                fmt::format("{} {}.", contest.inWords(std::ssize(m_trial.items())), reading),
                std::move(remedy)};
    }

    Trial::Contest withFeatures(const std::function<double(const Trial::Item &, int)> &valueOf) const
    {
        return m_trial.against([&](const Trial::Item &item) {
            return winnerOf(m_ensemble.scoresFrom([&](int feature) { return valueOf(item, feature); })) ==
                   item.label;
        });
    }

    void checkDump() const
    {
        if (!m_ensemble.isDump)
            return;
        std::vector<std::string> flags;
        if (m_settings.ensemble.dump.baseMargins.empty())
            flags.emplace_back(
                "--base-margin, which for binary:logistic is ln(p / (1 - p)) of base_score, and "
                "0 for a model from before XGBoost 2 that did not set base_score");
        if (!m_settings.states.dumpClasses && m_samples.labelCount() != 2)
            flags.emplace_back("--dump-classes");
        if (!flags.empty())
            throw Error(Error::Kind::Usage, m_settings.model,
                        "A dump says neither from which score it starts nor how many classes it has.",
                        fmt::format("Give the file from save_model, or add {}.", join(flags, "; and ")));
    }

    void checkPixels() const
    {
        const Canvas &canvas = m_samples.canvas();
        if (!m_samples.holdsImages())
            return;
        std::optional<Trial::Contest> best;
        std::string flags;
        for (const double white : {canvas.white, 1.0, 255.0}) {
            if (white != canvas.white && m_settings.forces && m_settings.states.white)
                continue;
            for (const bool relaid : {false, true}) {
                if (relaid ? canvas.channels == 1 || m_settings.forces : white == canvas.white)
                    continue;
                Canvas other = canvas;
                other.channelsFirst = canvas.channelsFirst != relaid;
                const Trial::Contest contest = withFeatures([&](const Trial::Item &item, int feature) {
                    const auto [x, y, channel] = other.placeOf(feature);
                    return item.features[canvas.featureAt(x, y, channel)] * white / canvas.white;
                });
                if (!contest.isFarBetter() || (best && best->otherAccuracy >= contest.otherAccuracy))
                    continue;
                best = contest;
                flags = fmt::format("--white {}{}", white,
                                    other.channelsFirst ? " --channels-first"
                                    : relaid            ? " without --channels-first"
                                                        : "");
            }
        }
        if (best)
            throw evidence(
                *best, "with its pixels in another form",
                fmt::format("Give {}. To go on as it is, give --white {} --force.", flags, canvas.white));
    }

    void checkFirstFeature() const
    {
        const SparseRows &sparse = m_samples.sparse();
        if (m_settings.states.featureOffset || !sparse.isSparse ||
            (!sparse.fitsShifted && m_trial.accuracy() > doubtfulAccuracy))
            return;
        bool isSettled = !sparse.fitsShifted;
        for (const int offset : {-1, 1}) {
            SampleSettings shifted = m_settings.samples;
            shifted.columns.featureOffset = offset;
            std::optional<Trial::Contest> contest;
            try {
                const Samples other(shifted, m_ensemble, m_progress);
                contest = m_trial.against([&](const Trial::Item &item) {
                    return m_ensemble.predict(other.features(item.sample)) == item.label;
                });
            } catch (const Error &error) {
                // The file does not fit the model that way.
                if (error.kind() != Error::Kind::Input)
                    throw;
                continue;
            }
            if (contest->isClearlyBetter())
                throw evidence(
                    *contest, "with its features counted from another start",
                    fmt::format("Give --feature-offset={}, or --feature-offset=0 to go on as it is.",
                                offset));
            isSettled = isSettled || (offset < 0 && contest->isClearlyWorse());
        }
        if (!isSettled)
            throw Error(
                Error::Kind::Usage, m_settings.samples.path,
                "It has neither the model's first feature nor its last, and the labels do not show "
                "from where it counts.",
                "Give --feature-offset=-1 if only the file counts from 1, and else --feature-offset=0.");
    }

    Trial::Contest withMissing(double value) const
    {
        const MissingValue missing(value);
        return withFeatures([&](const Trial::Item &item, int feature) {
            return missing.holds(item.features[feature]) ? NAN : item.features[feature];
        });
    }

    void checkMissingValue() const
    {
        if (!m_ensemble.routesMissing || m_settings.states.missing)
            return;
        const SparseRows &sparse = m_samples.sparse();
        const bool zeroMatters = sparse.hasGaps && m_ensemble.diverts(0);
        if (zeroMatters && sparse.hasZeros)
            throw absentFeatures();
        // Other marks lie beyond the real values, as -1 and -999 do.
        double lowest = 0;
        double highest = 0;
        for (const Trial::Item &item : m_trial.items()) {
            for (const double value : item.features) {
                lowest = std::fmin(lowest, value);
                highest = std::fmax(highest, value);
            }
        }
        for (const double value : std::set{0.0, -1.0, lowest, highest}) {
            if (const Trial::Contest contest = withMissing(value); contest.isClearlyBetter())
                throw evidence(
                    contest, fmt::format("with {} as the missing value, which XGBoost does not save", value),
                    fmt::format("Give --missing={} if it was trained so{}, and else --missing=nan.", value,
                                value == 0 ? " or on sparse data" : ""));
        }
        if (zeroMatters && !withMissing(0).isClearlyWorse())
            throw absentFeatures();
    }

    Error absentFeatures() const
    {
        return {
            Error::Kind::Usage, m_settings.samples.path,
            "Its lines leave features out. XGBoost takes those for missing in sparse data and for 0 in an "
            "array, and the model does not say which it was trained on.",
            fmt::format("Give --missing={} for sparse data, or --missing=nan for an array.",
                        m_samples.sparse().hasZeros ? "absent" : "0")};
    }

    void checkClassOrder() const
    {
        if (m_settings.forces && !m_settings.samples.classNames.empty())
            return;
        const std::vector<int> order = m_trial.likeliestOrder(m_ensemble.classes());
        const Trial::Contest contest =
            m_trial.against([&](const Trial::Item &item) { return order[item.label] == item.prediction; });
        // A guess stands only while no other does better.
        if (m_samples.guessesClassOrder() ? contest.wins <= contest.losses : !contest.isFarBetter())
            return;
        std::vector<std::string> labels(order.size());
        for (std::size_t index = 0; index < order.size(); ++index)
            labels[order[index]] = m_samples.labelOfClass(int(index));
        throw evidence(contest, fmt::format("if its classes are, in order: {}", join(labels, ", ")),
                       "Give --classes a file with the labels in the model's order, one a line. To keep an "
                       "order that the samples speak against, add --force to that.");
    }

    void checkAccuracy() const
    {
        if (!m_settings.forces && m_trial.items().size() >= leastForChance &&
            m_trial.accuracy() < 1.0 / m_ensemble.classes() + 0.05)
            throw Error(Error::Kind::Usage, m_settings.samples.path,
                        fmt::format("The model is right on {:.1f}% of {}, which is no better than chance.",
                                    100 * m_trial.accuracy(), counted(std::ssize(m_trial.items()), "sample")),
                        "Check that it takes these features in this order and on this scale, and that the "
                        "labels are its classes. If it is that weak, add --force.");
    }

    const Settings &m_settings;
    const Ensemble &m_ensemble;
    const Samples &m_samples;
    Progress &m_progress;
    Trial m_trial;
};

} // namespace

void checkSetUp(const Settings &settings, const Ensemble &ensemble, const Samples &samples,
                Progress &progress)
{
    SetUp(settings, ensemble, samples, progress).check();
}

} // namespace latentlens::stability
