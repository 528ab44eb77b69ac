#include "core/backends/torch/text/Wording.h"

#include <dlfcn.h>

#include <algorithm>

namespace latentlens::libtorch {
namespace fs = std::filesystem;
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view wordCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

std::string printable(std::string_view text, std::size_t most)
{
    std::size_t length = std::min(most, text.size());
    while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80)
        --length;
    std::string result(text.substr(0, length));
    std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
    return length < text.size() ? result + "..." : result;
}

std::string forShell(const std::string &word)
{
    if (word.find_first_not_of(std::string(wordCharacters) + "./:-") == npos)
        return word;
    std::string result = "'";
    for (const char c : word)
        result += c == '\'' ? "'\\''" : std::string(1, c);
    return result + "'";
}

fs::path exportScript()
{
    Dl_info library{};
    ::dladdr(reinterpret_cast<void *>(&forShell), &library);
    return fs::weakly_canonical(library.dli_fname).parent_path().parent_path() /
           "share/latentlens/scripts/export_model.py";
}

/// The name or number that follows the marker, or nothing.
std::string wordAfter(std::string_view text, std::string_view marker, const char *punctuation = "")
{
    const std::size_t start = text.find(marker);
    if (start == npos)
        return {};
    text.remove_prefix(start + marker.size());
    return printable(text.substr(0, text.find_first_not_of(std::string(wordCharacters) + punctuation)), 100);
}

/// The operator that the compiler does not know, or does not know with these arguments.
std::string unknownOperator(std::string_view message)
{
    if (std::string name = wordAfter(message, "Unknown builtin op: ", ":"); !name.empty())
        return name;
    if (std::string name = wordAfter(message, "Unknown type name '__torch__.torch.classes.", ".");
        !name.empty())
        return name;
    const bool mismatch = message.find("Arguments for call are not valid") != npos ||
                          message.find("Expected at most") != npos ||
                          message.find("Keyword argument") != npos;
    const std::string name = wordAfter(message, "aten::");
    return mismatch && !name.empty() ? "aten::" + name : "";
}

} // namespace

std::string inQuotes(std::string_view text)
{
    return "'" + printable(text, 100) + "'";
}

std::string listed(const std::vector<std::string> &names)
{
    constexpr std::size_t most = 6;
    std::string text;
    for (std::size_t index = 0; index < std::min(most, names.size()); ++index)
        text += (index > 0 ? ", " : "") + inQuotes(names[index]);
    return names.size() > most ? text + " and " + std::to_string(names.size() - most) + " more" : text;
}

std::string shapeText(const std::vector<std::int64_t> &shape)
{
    std::string text;
    for (const std::int64_t side : shape)
        text += (text.empty() ? "" : " x ") + std::to_string(side);
    return text.empty() ? "a single number" : text;
}

std::string gistOf(const std::exception &error)
{
    std::string_view text = error.what();
    // The interpreter puts its cause after a back-trace, and the rest of LibTorch before one.
    constexpr std::string_view cause = "RuntimeError: ";
    if (const std::size_t start = text.rfind(cause); start != npos)
        text.remove_prefix(start + cause.size());
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \n")));
    text = text.substr(0, text.find('\n'));
    text = text.substr(0, text.find_last_not_of(" .:") + 1);
    return printable(text, 200) + ".";
}

std::string exportCommand(const std::string &source, const fs::path &weights)
{
    const auto argument = [](const std::string &word) {
        return forShell(word.starts_with('-') ? "./" + word : word);
    };
    return "python " + argument(exportScript().string()) + " " + argument(source) + " --out model.onnx" +
           (weights.empty() ? "" : " --weights " + argument(weights.string()));
}

Error unreadableFile(const fs::path &file, std::error_code failure)
{
    return {Error::Kind::Input, file, "The file cannot be read: " + failure.message() + ".",
            "Check its path and permissions."};
}

Error damagedFile(const fs::path &file, const std::string &detail)
{
    return {Error::Kind::Model, file, "The file is cut off or damaged: " + detail,
            "Copy or download it again, or save the model again."};
}

Error loadFailure(const fs::path &file, const std::exception &error, const std::string &runtime,
                  std::uint64_t formatVersion)
{
    const std::string_view message = error.what();
    const std::string remedy =
        "Save the model with a PyTorch no newer than that, or export it to ONNX where it "
        "was trained: " +
        exportCommand("package.module:callable", "WEIGHTS");
    if (const std::string most = wordAfter(message, "maximum supported version for reading is ");
        !most.empty()) {
        return {Error::Kind::Model, file,
                "The file has format version " + wordAfter(message, "file with version ") + ", but " +
                    runtime + " reads up to version " + most + ".",
                remedy};
    }
    if (const std::string name = unknownOperator(message); !name.empty()) {
        return {Error::Kind::Model, file,
                "The model (TorchScript format version " + std::to_string(formatVersion) +
                    ") uses the operator " + name + ", which comes from " +
                    (name.starts_with("aten::") || name.starts_with("prim::") ? "a newer PyTorch"
                                                                              : "an extension") +
                    " and is missing in that form from " + runtime + ".",
                remedy};
    }
    if (message.find("PytorchStreamReader") != npos)
        return damagedFile(file, "its archive cannot be read.");
    return {Error::Kind::Model, file, runtime + " cannot load the file: " + gistOf(error),
            "If the file is not damaged, export the model to ONNX: " +
                exportCommand("package.module:callable", "WEIGHTS")};
}

} // namespace latentlens::libtorch
