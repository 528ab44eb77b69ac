#include "core/base/Json.h"
#include "plugins/stability/report/Report.h"
#include "plugins/stability/report/Tally.h"

namespace latentlens::stability {
namespace {

void addShares(const Tally &tally, Json &json)
{
    using enum Standing;
    json["count"] = std::int64_t(tally.count());
    json["accuracy"] = tally.accuracy();
    for (const Standing standing : {Stable, Unstable, Robust, Fragile, Vulnerable, Broken, Unknown})
        json[nameOf(standing)] = tally.share(standing);
}

Json jsonOf(const Examination &examination, const Record &record)
{
    const Samples &samples = examination.samples();
    Json json;
    json["sample"] = samples.key(record.sample);
    json["label"] = record.label == noClass ? Json() : Json(samples.classNames()[record.label]);
    json["prediction"] = samples.classNames()[record.prediction];
    json["verdict"] = nameOf(standingOf(record, record.trial.verdict));
    json["seconds"] = record.trial.seconds;
    if (examination.settings().findsLargest)
        json["largest"] = record.largest;
    if (!record.isUnstable())
        return json;

    Json &found = json["counterexample"];
    found["class"] = samples.classNames()[record.rival];
    found["kind"] = realityOf(record);
    if (record.hasPose()) {
        found["amount"] = record.witness.pose.amount;
        if (examination.settings().perturbation.change == Change::Translation)
            found["down"] = record.witness.pose.down;
        found["light"] = record.witness.pose.light;
    }
    for (const auto &[feature, value] : record.changes)
        found["changes"][samples.featureName(feature)] = value;
    return json;
}

} // namespace

std::string jsonOf(const Examination &examination, std::span<const Finding> findings, double seconds)
{
    const Tallies tallies(examination, examination.records());
    Json json;
    json["model"]["format"] = examination.ensemble().format;
    json["model"]["trees"] = examination.ensemble().trees.size();
    json["model"]["classes"] = examination.ensemble().classes();
    json["region"] = examination.settings().perturbation.description();
    json["sound"] = !examination.settings().perturbation.isSampled;
    addShares(tallies.all, json);
    json["realised"] = tallies.all.share(Reality::Realised);
    json["cleared"] = tallies.all.share(Reality::Cleared);
    json["unsettled"] = tallies.all.share(Reality::Unsettled);
    json["per_class"] = Json::array();
    for (std::size_t index = 0; index < tallies.byClass.size(); ++index) {
        Json &entry = json["per_class"].emplace_back();
        entry["class"] = examination.samples().classNames()[index];
        addShares(tallies.byClass[index], entry);
    }
    json["sweep"] = Json::array();
    for (std::size_t index = 0; index < tallies.byRange.size(); ++index) {
        Json &entry = json["sweep"].emplace_back();
        entry["range"] = tallies.extents[index];
        addShares(tallies.byRange[index], entry);
        entry["seconds"] = tallies.byRange[index].seconds();
    }

    Json samples = Json::array();
    double regionSeconds = 0;
    double witnessSeconds = 0;
    for (const Record &record : examination.records()) {
        samples.push_back(jsonOf(examination, record));
        regionSeconds += record.regionSeconds;
        witnessSeconds += record.witnessSeconds;
    }
    Json &times = json["seconds"];
    times["regions"] = regionSeconds;
    times["verify"] = tallies.all.seconds();
    times["realise"] = witnessSeconds;
    times["total"] = seconds;
    json["skipped"] = toJson(examination.skipped());
    json["findings"] = toJson(findings);
    json["samples"] = std::move(samples);
    return jsonText(json);
}

} // namespace latentlens::stability
