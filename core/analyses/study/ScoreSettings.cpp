#include "core/analyses/study/ScoreSettings.h"

#include <algorithm>

namespace latentlens {

std::span<const SampleScore> sampleScores()
{
    using enum TestFirst;
    static constexpr std::array<SampleScore, 6> scores{{
        {"distance", "Distance", "Distance to the centroid of the true class. LSCD is its mean.", Highest,
         false, true},
        {"gini", "DeepGini", "How unsure the softmax is.", Highest, false},
        {"margin", "Margin", "The best logit minus the second best. Near 0 is a close call.", Lowest, false},
        {"dsa", "DSA", "Distance-based surprise: far from training, and near a class boundary.", Highest,
         true},
        {"lsa", "LSA", "Likelihood-based surprise: where training data is thin.", Highest, true},
        {"mdsa", "MDSA", "Squared Mahalanobis distance to the predicted class.", Highest, true},
    }};
    return scores;
}

const SampleScore &sampleScore(std::string_view name)
{
    return *std::ranges::find(sampleScores(), name, &SampleScore::name);
}

Parameters scoreParameters()
{
    using Type = Parameter::Type;
    Parameters parameters{
        {.name = "metrics",
         .type = Type::Choices,
         .label = "Scores",
         .help = "What to compute beside LSCD. The neuron criteria run the model again.",
         .defaultValue = "lscd",
         .choices = {"lscd", "diagnosis", "dsa", "dsc", "lsa", "mdsa", "gini", "margin", "nc", "kmnc", "nbc",
                     "snac", "tknc", "all"}},
        {.name = "centroids",
         .type = Type::Choice,
         .label = "Centroids from",
         .help = "Which training samples make a centroid: all, or those classified correctly.",
         .defaultValue = "all",
         .choices = {"all", "correct"}},
        {.name = "seed",
         .type = Type::Integer,
         .label = "Seed",
         .help = "Seeds the bootstrap intervals and UMAP.",
         .defaultValue = "0",
         .minimum = 0},
        {.name = "dsc-rule",
         .type = Type::Choice,
         .label = "DSC buckets span",
         .help = "fixed: 0 to the upper bound, so that sets compare. own-range: each set's own values, as "
                 "the LSCD "
                 "authors have it.",
         .defaultValue = "fixed",
         .choices = {"fixed", "own-range"}},
        {.name = "dsc-upper",
         .type = Type::Number,
         .label = "DSC upper bound",
         .help = "The upper bound of the fixed rule.",
         .defaultValue = "2",
         .minimum = 0.001,
         .maximum = 1e6},
        {.name = "dsc-buckets",
         .type = Type::Integer,
         .label = "DSC buckets",
         .help = "How many buckets DSC has.",
         .defaultValue = "1000",
         .minimum = 2,
         .maximum = 1e6},
        {.name = "nc-threshold",
         .type = Type::Number,
         .label = "NC threshold",
         .help = "A neuron counts for NC above this, with its layer scaled to 0..1.",
         .defaultValue = "0.75",
         .minimum = 0,
         .maximum = 1},
        {.name = "kmnc-sections",
         .type = Type::Integer,
         .label = "KMNC sections",
         .help = "How many sections each neuron's training range has.",
         .defaultValue = "1500",
         .minimum = 1,
         .maximum = 1e5},
        {.name = "boundary-steps",
         .type = Type::Integer,
         .label = "NBC and SNAC steps",
         .help = "Steps beyond each end of the range before the overflow. 0 gives DeepGauge's criteria.",
         .defaultValue = "10",
         .minimum = 0,
         .maximum = 1000},
        {.name = "tknc-top",
         .type = Type::Integer,
         .label = "TKNC neurons",
         .help = "How many of a layer's neurons count as its top.",
         .defaultValue = "2",
         .minimum = 1,
         .maximum = 1000}};
    for (Parameter &parameter : parameters)
        parameter.group = "Scores";
    return parameters;
}

ScoreSettings scoreSettings(const Arguments &arguments)
{
    using Rule = SurpriseBuckets::Rule;
    return {.centroids = arguments.text("centroids") == "all" ? CentroidRule::AllSamples
                                                              : CentroidRule::CorrectSamples,
            .seed = std::uint64_t(arguments.integer("seed")),
            .buckets = {.rule = arguments.text("dsc-rule") == "fixed" ? Rule::FixedUpper : Rule::OwnRange,
                        .count = int(arguments.integer("dsc-buckets")),
                        .upper = arguments.number("dsc-upper")},
            .coverage = {.threshold = arguments.number("nc-threshold"),
                         .sections = int(arguments.integer("kmnc-sections")),
                         .boundarySteps = int(arguments.integer("boundary-steps")),
                         .topNeurons = int(arguments.integer("tknc-top"))}};
}

Arguments storedScoreArguments(const Study &study)
{
    Arguments arguments;
    for (const Parameter &parameter : scoreParameters()) {
        if (study.settings.contains(parameter.name))
            arguments.set(parameter.name, study.settings.at(parameter.name));
    }
    return arguments.checked(scoreParameters());
}

void storeScoreArguments(const Arguments &arguments, std::map<std::string, std::string> &settings)
{
    for (const Parameter &parameter : scoreParameters()) {
        settings.erase(parameter.name);
        if (parameter.name != "metrics" && arguments.text(parameter.name) != parameter.defaultValue)
            settings[parameter.name] = arguments.text(parameter.name);
    }
}

} // namespace latentlens
