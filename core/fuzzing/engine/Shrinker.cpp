#include "core/fuzzing/engine/Shrinker.h"

#include "core/data/transforms/Similarity.h"

#include <algorithm>

namespace latentlens {
namespace {

constexpr std::size_t mostInBatch = 16;

/// The mildest first. Three steps have 215 at most, and failing is not monotonic, so none is left out.
std::vector<Recipe> milderRecipes(const Recipe &recipe)
{
    std::vector<Recipe> recipes(1);
    for (const Step step : recipe) {
        const std::size_t without = recipes.size();
        for (std::uint8_t severity = 1; severity <= step.severity; ++severity) {
            for (std::size_t i = 0; i < without; ++i) {
                Recipe longer = recipes[i];
                longer.push_back({step.transformation, severity, step.key});
                recipes.push_back(std::move(longer));
            }
        }
    }
    recipes.erase(recipes.begin());
    std::ranges::stable_sort(recipes, {}, [](const Recipe &steps) { return totalSeverity(steps); });
    return recipes;
}

} // namespace

std::optional<Variant> shrink(const cv::Mat &original, const Variant &failure, const Classifier &classifier)
{
    const std::vector recipes = milderRecipes(failure.recipe);
    const std::size_t batchSize = std::min<std::size_t>(classifier.info().batchSize, mostInBatch);
    std::optional<Variant> best;
    const auto mayWin = [&](const Recipe &recipe) {
        return !best || totalSeverity(recipe) == totalSeverity(best->recipe);
    };
    for (std::size_t first = 0; first < recipes.size() && mayWin(recipes[first]); first += batchSize) {
        std::vector<cv::Mat> images(std::min(batchSize, recipes.size() - first));
        for (std::size_t i = 0; i < images.size(); ++i)
            images[i] = applyRecipe(original, recipes[first + i]);
        const Batch batch = classifier.classify(images);
        for (int i = 0; i < std::ssize(images) && mayWin(recipes[first + i]); ++i) {
            if (clearPrediction(rowOf(batch.logits, i)) != failure.prediction())
                continue;
            if (const auto similarity = float(structuralSimilarity(original, images[i]));
                !best || similarity > best->similarity)
                best = Variant{recipes[first + i], topClasses(rowOf(batch.logits, i)), similarity};
        }
    }
    return best;
}

} // namespace latentlens
