#include "core/base/Text.h"
#include "core/diagnosis/Evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace latentlens {
namespace {

using Names = std::span<const std::string>;

/// A sentence is what is wrong and then what to do.
struct Advice
{
    std::string finding;
    std::string remedy;
};

std::string nameOf(int label, Names names)
{
    return label < std::ssize(names) ? fmt::format("\"{}\"", names[label]) : fmt::format("class {}", label);
}

std::string farAsTraining(const Dispersion &dispersion)
{
    const std::string interval =
        std::isnan(dispersion.ratioLow)
            ? ""
            : fmt::format(" ({:.2f} to {:.2f})", dispersion.ratioLow, dispersion.ratioHigh);
    return fmt::format("Its samples lie {:.2f} times as far from the centroid as in training{}",
                       dispersion.ratio, interval);
}

std::string someOf(std::size_t count, const ClassDiagnosis &one)
{
    return fmt::format("{} of its {}", grouped(std::int64_t(count)), counted(one.dispersion.count, "sample"));
}

Advice onLabelErrors(const ClassDiagnosis &one, Names names)
{
    std::map<int, std::size_t> counts;
    for (const LabelError &error : one.labelErrors)
        ++counts[error.suggestedClass];
    const auto [commonest, count] =
        *std::ranges::max_element(counts, {}, [](const auto &entry) { return entry.second; });
    const std::string other = count == one.labelErrors.size() ? nameOf(commonest, names)
                              : 2 * count > one.labelErrors.size()
                                  ? "other classes, mostly " + nameOf(commonest, names)
                                  : "other classes";
    return {fmt::format("{} look like ordinary members of {}", someOf(one.labelErrors.size(), one), other),
            "check their labels"};
}

Advice onLeaks(const ClassDiagnosis &one)
{
    const bool single = one.leaks.size() == 1;
    const bool proven = std::ranges::all_of(one.leaks, &Leak::sameContent);
    const char *verb = proven ? (single ? "is" : "are") : (single ? "seems to be" : "seem to be");
    return {fmt::format("{} {} in the training set too", someOf(one.leaks.size(), one), verb),
            single ? "remove the copy, which tests nothing new"
                   : "remove the copies, which test nothing new"};
}

Advice onDispersion(const ClassDiagnosis &one, Names names)
{
    const std::string far = farAsTraining(one.dispersion);
    if (one.has(Symptom::Shifted)) {
        return {far + ", and mostly to one side", "look for blur, lighting or preprocessing that differs, "
                                                  "and train on such samples if they are valid"};
    }
    if (one.rivalShare >= 0.5 && one.misclassifiedShare >= 0.2) {
        return {fmt::format("{}, with {:.0f}% of that from errors that lean to {}", far,
                            100 * one.misclassifiedShare, nameOf(one.rival, names)),
                "add training samples that tell the two apart"};
    }
    return {far, "look at the farthest, and train on more like them if they are valid"};
}

Advice adviceOn(Symptom symptom, const ClassDiagnosis &one, Names names)
{
    switch (symptom) {
    case Symptom::NoSamples:
        return {"This set has no samples of it", "add some, or the class goes untested"};
    case Symptom::NoTraining:
        return {"No training sample gives it a centroid",
                "check that the sets name their classes alike, and that the network ever gets it right"};
    case Symptom::Collapsed:
        return {"Its training vectors are all equal, so it has no ratio",
                "check the model and the chosen layer"};
    case Symptom::LabelErrors:
        return onLabelErrors(one, names);
    case Symptom::Leaks:
        return onLeaks(one);
    case Symptom::TooFewSamples:
        return {fmt::format("It has only {}, too few to judge", counted(one.dispersion.count, "sample")),
                fmt::format("add at least {} more", fewestSamples - one.dispersion.count)};
    case Symptom::Dispersed:
        return onDispersion(one, names);
    case Symptom::Shifted:
        return {fmt::format("Its samples lie to one side of the centroid, by {:.2f} times the training LSCD",
                            one.shift),
                "look for blur, lighting or preprocessing that differs from training"};
    case Symptom::Confused:
        return {fmt::format("Only {:.0f}% of its samples are classified rightly, far fewer than in training",
                            100 * one.dispersion.accuracy),
                one.rival == noClass ? "add training samples like its errors"
                                     : "add training samples that tell it from " + nameOf(one.rival, names)};
    case Symptom::Narrow:
        return {farAsTraining(one.dispersion) + ", so they test only the easy middle",
                "add harder and more varied samples"};
    case Symptom::BiasedTraining:
        return {fmt::format(
                    "Its centroid comes from only {}, so the training LSCD is too low and the ratio too high",
                    counted(one.trainingCount, "training sample")),
                "give it more training samples"};
    }
    return {};
}

} // namespace

std::string sentenceFor(const ClassDiagnosis &diagnosis, Names classNames)
{
    if (diagnosis.symptoms.empty())
        return "Nothing stands out. " + farAsTraining(diagnosis.dispersion) + ".";
    const Symptom first = diagnosis.symptoms.front();
    Advice advice = adviceOn(first, diagnosis, classNames);
    // Of the other symptoms, only a leak is never explained by the first.
    if (first != Symptom::Leaks && diagnosis.has(Symptom::Leaks)) {
        const Advice leaks = onLeaks(diagnosis);
        advice = {advice.finding + ", and " + leaks.finding, advice.remedy + ", and " + leaks.remedy};
    }
    return fmt::format("{}: {}.", advice.finding, advice.remedy);
}

} // namespace latentlens
