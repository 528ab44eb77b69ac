#include "core/backends/torch/weights/TrainingState.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace latentlens::libtorch {
namespace {

/// Whether one of the name's words, which capitals may start too, is among these.
bool hasWord(std::string_view name, std::initializer_list<std::string_view> words)
{
    std::string word;
    for (std::size_t index = 0; index <= name.size(); ++index) {
        const unsigned char letter = index < name.size() ? name[index] : '.';
        const bool startsWord =
            std::isupper(letter) && index > 0 && std::islower(std::uint8_t(name[index - 1]));
        if (!std::isalnum(letter) || startsWord) {
            if (std::ranges::find(words, word) != words.end())
                return true;
            word.clear();
        }
        if (std::isalnum(letter))
            word += char(std::tolower(letter));
    }
    return false;
}

bool isSingleNumber(const StoredTensor &tensor)
{
    return std::ranges::all_of(tensor.shape, [](std::int64_t side) { return side == 1; });
}

/// A matrix of real numbers never counts: a loss such as ArcFace keeps the classifier itself in one.
bool belongsToLossOrMetric(const StoredTensor &tensor)
{
    if (hasWord(tensor.name, {"confmat", "confusion"}))
        return true;
    return (tensor.shape.size() < 2 || tensor.type == ElementType::Other) &&
           hasWord(tensor.name, {"criterion", "criteria",  "crit",    "loss", "losses",   "lossfn", "ce",
                                 "bce",       "metric",    "metrics", "acc",  "accuracy", "f1",     "auroc",
                                 "auc",       "precision", "recall",  "tp",   "fp",       "tn",     "fn"});
}

bool isWeightOfClasses(const StoredTensor &tensor)
{
    return tensor.name.ends_with("class_weights") || tensor.name.ends_with("class_weight") ||
           tensor.name.ends_with("pos_weight");
}

/// Up to the last module that is named as a spare copy. Empty if there is none.
std::string sparePrefixOf(const std::string &name)
{
    std::size_t length = 0;
    for (std::size_t start = 0, dot = name.find('.'); dot != std::string::npos;
         start = dot + 1, dot = name.find('.', start)) {
        if (namesSpareCopy(std::string_view(name).substr(start, dot - start)))
            length = dot;
    }
    return name.substr(0, length);
}

} // namespace

bool namesSpareCopy(std::string_view name)
{
    // Lightning's weight averaging saves the average as the model, and the last step's weights under this
    // key.
    return hasWord(name, {"ema", "swa", "averaged", "averaging", "shadow", "callbacks"}) ||
           name == "current_model_state";
}

SortedState sortState(const StateDict &dict)
{
    SortedState sorted{{dict.path}};
    for (const StoredTensor &tensor : dict.tensors) {
        if (belongsToLossOrMetric(tensor) || isWeightOfClasses(tensor))
            continue;
        const std::string prefix = sparePrefixOf(tensor.name);
        if (prefix.empty())
            sorted.network.tensors.push_back(tensor);
        else
            sorted.spares[prefix].tensors.push_back(tensor);
    }
    // An average also counts its steps.
    std::erase_if(sorted.spares, [](const auto &spare) {
        return std::ranges::all_of(spare.second.tensors, isSingleNumber);
    });
    return sorted;
}

bool isCopyOf(const StateDict &spare, const std::map<std::string, StoredTensor> &network)
{
    using Shapes = std::multiset<std::vector<std::int64_t>>;
    Shapes own;
    Shapes all;
    Shapes learnt;
    for (const StoredTensor &tensor : spare.tensors) {
        if (!isSingleNumber(tensor))
            own.insert(tensor.shape);
    }
    for (const auto &[name, tensor] : network) {
        if (isSingleNumber(tensor))
            continue;
        all.insert(tensor.shape);
        if (name.find(".running_") == std::string::npos)
            learnt.insert(tensor.shape);
    }
    return own == all || own == learnt;
}

bool isContinuedIn(const StateDict &first, const StateDict &other)
{
    const bool hasLayers = std::ranges::any_of(other.tensors, [](const StoredTensor &tensor) {
        return tensor.name.ends_with("weight") && tensor.shape.size() > 1;
    });
    return hasLayers && (hasWord(first.path, {"backbone", "encoder", "features", "extractor", "trunk"}) ||
                         hasWord(other.path, {"head", "classifier", "fc", "linear"}));
}

} // namespace latentlens::libtorch
