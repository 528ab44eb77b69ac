#include "core/analyses/Json.h"
#include "core/analyses/study/Explainer.h"
#include "core/analyses/study/Import.h"
#include "core/analyses/verbs/OpenedProject.h"
#include "core/analyses/verbs/Verbs.h"
#include "core/data/ImageFiles.h"
#include "core/data/Preprocess.h"
#include "core/extraction/Saliency.h"
#include "core/extraction/TableImages.h"

namespace latentlens {
namespace {

using enum ValueFormat;

void writeSaliency(const OpenedProject &opened, SampleRef sample, const std::filesystem::path &out,
                   Progress &progress)
{
    const LoadedStudy &study = opened.study;
    const Network network = openStudyNetwork(study, opened.device, progress);
    const int prediction = study.tables[sample.set]->prediction(sample.row);
    if (prediction == noClass)
        throw Error(Error::Kind::Usage, {}, "Saliency explains a prediction, and this project has none.",
                    "Analyse it without --no-predictions.");
    const TableImages images(study.sets[sample.set].path, study.tables[sample.set], progress);
    const cv::Mat fitted = fitImage(images.image(sample.row), study.preprocessing);
    writePng(out, paintSaliency(fitted, occlusionSaliency(network, fitted, prediction, progress)));
}

void addPredictions(const LoadedStudy &study, SampleRef sample, int count, Result &result, Json &json)
{
    Table table{"Top predictions", {{"Class"}, {"Probability", Share}, {"Logit", Number}}};
    json["predictions"] = Json::array();
    for (const Prediction &prediction : topPredictions(*study.tables[sample.set], sample.row, count)) {
        const std::string name = study.className(prediction.classIndex);
        table.rows.push_back({name, prediction.probability, prediction.logit});
        json["predictions"].push_back(
            {{"class", name}, {"probability", prediction.probability}, {"logit", prediction.logit}});
    }
    if (!table.rows.empty())
        result.tables.push_back(std::move(table));
}

void addNeighbours(const LoadedStudy &study, const NearestTraining &nearest, Result &result, Json &json)
{
    Table table{"Nearest training samples", {{"Class"}, {"Sample"}, {"Distance", Number}}};
    for (const auto &[key, neighbours] :
         {std::pair("nearest_own", &nearest.own), {"nearest_rival", &nearest.rival}}) {
        json[key] = Json::array();
        for (const Neighbour &neighbour : *neighbours) {
            const std::string name = study.className(study.training().labels[neighbour.row]);
            const std::string sample = study.training().keys[neighbour.row];
            table.rows.push_back({name, sample, neighbour.distance});
            json[key].push_back({{"class", name}, {"sample", sample}, {"distance", neighbour.distance}});
        }
    }
    result.tables.push_back(std::move(table));
}

class Explain : public Analysis
{
public:
    std::string name() const override { return "explain"; }
    std::string summary() const override
    {
        return "Show one sample's predictions, nearest training samples and saliency.";
    }

protected:
    Parameters ownParameters() const override
    {
        using Type = Parameter::Type;
        return {OpenedProject::parameter(),
                {.name = "set",
                 .label = "Set",
                 .help = "The sample's set.",
                 .defaultValue = "test",
                 .placeholder = "NAME"},
                {.name = "sample",
                 .label = "Sample",
                 .help = "Give its relative path or index, as export lists it.",
                 .placeholder = "KEY",
                 .required = true},
                {.name = "top",
                 .type = Type::Integer,
                 .label = "Count",
                 .help = "How many predictions and neighbours to list.",
                 .defaultValue = "5",
                 .minimum = 1,
                 .maximum = 1000},
                outputFile("saliency", "Saliency map",
                           "A PNG file for the occlusion saliency map. This runs the model.")};
    }

    Result compute(const Arguments &arguments, Context &context) const override
    {
        const OpenedProject opened(arguments, context);
        const LoadedStudy &study = opened.study;
        const SampleRef sample = opened.find(arguments.text("set"), {arguments.text("sample")}).front();
        const StudyScores scores = opened.scores(context);
        const int count = int(arguments.integer("top"));
        const int label = study.tables[sample.set]->labels[sample.row];

        Result result{{{"Label", label == noClass ? "none" : study.className(label)}}};
        Json json{{"set", arguments.text("set")},
                  {"sample", arguments.text("sample")},
                  {"label", label == noClass ? Json() : Json(study.className(label))}};
        for (const SampleScore &score : sampleScores()) {
            if (const std::span values = scores.sets[sample.set].values(score.name); !values.empty()) {
                result.scalars.push_back({score.title, values[sample.row], Number});
                json["scores"][score.name] = values[sample.row];
            }
        }
        addPredictions(study, sample, count, result, json);
        const NeighbourIndex index(study.training().vectors, study.training().labels, nullptr, context);
        addNeighbours(study, nearestTraining(study, scores.centroids, index, sample, count), result, json);
        if (arguments.has("saliency"))
            writeSaliency(opened, sample, arguments.text("saliency"), context);
        result.json = jsonText(json);
        return result;
    }
};

} // namespace

std::unique_ptr<Analysis> createExplain()
{
    return std::make_unique<Explain>();
}

} // namespace latentlens
