#include "core/model/ModelFile.h"

#include "core/base/Files.h"
#include "core/base/Installation.h"
#include "core/base/Text.h"

#include <zip.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

namespace latentlens {
namespace fs = std::filesystem;
using namespace std::string_view_literals;
namespace {

/// A format that we run, or why the file is refused.
struct FormatCheck
{
    std::optional<ModelFormat> format;
    bool isModel = true;
    std::string cause;
    std::string remedy;
};

constexpr const char *giveAModel =
    "Give an ONNX file, a TorchScript file or a file of weights (.pth or .safetensors).";
constexpr const char *convertTensorFlow = "Convert it to ONNX, for example with tf2onnx, and open that file.";

FormatCheck cutOff(std::string_view what, bool isModel = true)
{
    return {
        {}, isModel, "This " + std::string(what) + " is cut off or damaged.", "Copy or download it again."};
}

struct Signature
{
    std::size_t offset;
    std::string_view bytes;
    bool isModel;
    const char *cause;
    const char *remedy;
};

constexpr const char *webPage = "This is a web page, not a model.";
constexpr const char *downloadTheFile = "Download the file itself, not the page that shows it.";
constexpr const char *unpack = "Unpack it and give the model inside.";

constexpr std::array foreignFiles = {
    Signature{0, "version https://git-lfs", false,
              "This is a Git LFS pointer, not the model that it stands for.",
              "Run 'git lfs pull' in its repository, or download the model itself."},
    Signature{0, "/annex/objects/", false, "This is a git-annex pointer, not the model that it stands for.",
              "Run 'git annex get' on it."},
    Signature{0, "\x89HDF\r\n", true,
              "This is an HDF5 file, as Keras writes them, which LatentLens cannot run.", convertTensorFlow},
    Signature{4, "TFL3", true, "This is a TensorFlow Lite model, which LatentLens cannot run.",
              convertTensorFlow},
    Signature{4, "ORTM", true, "This is a model in ONNX Runtime's own .ort format, which hides its layers.",
              "Give the .onnx file that it was made from."},
    Signature{4, "ET12", true, "This is an ExecuTorch program, which LatentLens cannot run.",
              "Export the original model to ONNX or TorchScript."},
    Signature{0, "GGUF", true, "This is a GGUF file, which LatentLens cannot run.",
              "Export the original model to ONNX or TorchScript."},
    Signature{0, "<!DOCTYPE", false, webPage, downloadTheFile},
    Signature{0, "<!doctype", false, webPage, downloadTheFile},
    Signature{0, "<html", false, webPage, downloadTheFile},
    Signature{0, "\x1f\x8b\x08", false, "This is a gzip file, not a model.", unpack},
    Signature{257, "ustar", false, "This is a tar archive, not a model.", unpack},
};

bool holdsAt(std::string_view head, std::size_t offset, std::string_view bytes)
{
    return head.size() >= offset && head.substr(offset).starts_with(bytes);
}

using ZipArchive = std::unique_ptr<zip_t, void (*)(zip_t *)>;

ZipArchive openZip(const fs::path &file)
{
    return {zip_open(file.c_str(), ZIP_RDONLY, nullptr), zip_discard};
}

std::optional<std::vector<std::string>> zipMembers(const fs::path &file)
{
    const ZipArchive archive = openZip(file);
    if (!archive)
        return std::nullopt;
    // A model's telling members are few among its tensors, but a zip of images may hold millions.
    const zip_int64_t count = std::min<zip_int64_t>(zip_get_num_entries(archive.get(), 0), 200'000);
    std::vector<std::string> names;
    for (zip_int64_t i = 0; i < count; ++i) {
        if (const char *name = zip_get_name(archive.get(), zip_uint64_t(i), ZIP_FL_ENC_RAW))
            names.emplace_back(name);
    }
    return names;
}

FormatCheck judgeZip(const fs::path &file, std::string_view head)
{
    const auto members = zipMembers(file);
    if (!members)
        return cutOff("archive", head.contains("/data.pkl") || head.contains("/data/"));
    // PyTorch puts everything in one folder, named after the file as it was first saved.
    const auto has = [&](std::string_view wanted) {
        return std::ranges::any_of(*members, [&](std::string_view name) {
            return name == wanted || name.substr(name.find('/') + 1) == wanted;
        });
    };
    const bool isCompiled = std::ranges::any_of(
        *members, [](std::string_view name) { return name.contains("data/aotinductor/"); });
    if (isCompiled && !has("models/model.json"))
        return {{},
                true,
                "This .pt2 file is an AOTInductor package: machine code, with no layers to read.",
                "Convert the module that it was compiled from: python " +
                    shellQuoted((resourceFolder() / "scripts/export_model.py").string()) +
                    " nets.py:Net --weights best.pth --size WxH --out model.onnx"};
    if (has("archive_format") || has("serialized_exported_program.json"))
        return {ModelFormat::TorchExport};
    if (has("data.pkl"))
        return {has("constants.pkl") ? ModelFormat::TorchScript : ModelFormat::TorchWeights};
    if (has("model.weights.h5"))
        return {{},
                true,
                "This is a Keras model, which LatentLens cannot run.",
                "Export it from Keras with model.export(\"model.onnx\", format=\"onnx\")."};
    if (has(".data/extern_modules"))
        return {{},
                true,
                "This is a torch.package archive, which only Python can run.",
                "Load it in Python and export the model to ONNX or TorchScript."};
    return {{}, false, "This is a zip archive, not a model.", unpack};
}

FormatCheck judgePickle(std::string_view head)
{
    // The first pickle of torch.save's old format is this number. Protocol 4 puts a frame before it.
    if (head.substr(0, 24).contains("\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"sv))
        return {ModelFormat::LegacyTorchWeights};
    return {{},
            false,
            "This is a Python pickle that torch.save did not write, and LatentLens never runs one.",
            "Load it in Python and export the model to ONNX or TorchScript."};
}

std::optional<FormatCheck> judgeSafetensors(std::string_view head, std::uint64_t size)
{
    if (!holdsAt(head, 8, "{") || !holdsAt(head, 4, "\0\0\0\0"sv))
        return std::nullopt;
    std::uint32_t headerLength = 0;
    std::memcpy(&headerLength, head.data(), sizeof headerLength);
    return headerLength > size - 8 ? cutOff("safetensors file") : FormatCheck{ModelFormat::Safetensors};
}

std::optional<std::uint64_t> readVarint(const InputFile &file, std::uint64_t &offset)
{
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && offset < file.size(); shift += 7) {
        std::byte byte{};
        file.read(offset++, {&byte, 1});
        value |= std::uint64_t(byte & std::byte{0x7f}) << shift;
        if (byte < std::byte{0x80})
            return value;
    }
    return std::nullopt;
}

/// ONNX has no signature, so this walks the top level of the protocol buffer as far as the graph.
std::optional<FormatCheck> judgeOnnx(const InputFile &file)
{
    constexpr std::uint64_t irVersion = 1, modelVersion = 5, graph = 7, varint = 0, sized = 2;
    std::uint64_t offset = 0;
    for (std::uint64_t previous = 0;;) {
        const auto key = readVarint(file, offset);
        const auto value = readVarint(file, offset);
        if (!key || !value)
            return std::nullopt;
        const std::uint64_t field = *key >> 3;
        const bool isNumber = field == irVersion || field == modelVersion;
        if (field <= previous || field > graph || (previous == 0 && field != irVersion) ||
            (*key & 7) != (isNumber ? varint : sized))
            return std::nullopt;
        const bool fits = isNumber || *value <= file.size() - offset;
        if (field == graph)
            return fits ? FormatCheck{ModelFormat::Onnx} : cutOff("ONNX file");
        if (!fits)
            return std::nullopt;
        offset += isNumber ? 0 : *value;
        previous = field;
    }
}

constexpr std::uint64_t largestMetadata = 256 << 20;

/// Calls back with the number, start and end of each sized field among these bytes of a protocol buffer.
void forEachSizedField(const InputFile &file, std::uint64_t offset, std::uint64_t end, const auto &use)
{
    constexpr std::uint64_t varint = 0, sized = 2;
    while (offset < end) {
        const auto key = readVarint(file, offset);
        const auto value = readVarint(file, offset);
        if (value && (*key & 7) == varint)
            continue;
        if (!value || (*key & 7) != sized || offset > end || *value > end - offset)
            return;
        use(*key >> 3, offset, offset + *value);
        offset += *value;
    }
}

std::string metadataOfOnnx(const InputFile &file)
{
    constexpr std::uint64_t metadataEntry = 14, entryKey = 1;
    std::string metadata;
    forEachSizedField(file, 0, file.size(), [&](std::uint64_t field, std::uint64_t start, std::uint64_t end) {
        if (field != metadataEntry || !metadata.empty() || end - start > largestMetadata)
            return;
        std::string key;
        std::string value;
        forEachSizedField(file, start, end, [&](std::uint64_t part, std::uint64_t from, std::uint64_t to) {
            std::string &text = part == entryKey ? key : value;
            text.resize(to - from);
            file.read(from, std::as_writable_bytes(std::span(text)));
        });
        if (key == "latentlens")
            metadata = std::move(value);
    });
    return metadata;
}

std::string metadataOfScript(const fs::path &file)
{
    const ZipArchive archive = openZip(file);
    const zip_int64_t index = archive ? zip_name_locate(archive.get(), "latentlens.json", ZIP_FL_NODIR) : -1;
    zip_stat_t facts{};
    if (index < 0 || zip_stat_index(archive.get(), zip_uint64_t(index), 0, &facts) != 0 ||
        facts.size > largestMetadata)
        return {};
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t *)> member(
        zip_fopen_index(archive.get(), zip_uint64_t(index), 0), zip_fclose);
    std::string text(facts.size, '\0');
    return member && zip_fread(member.get(), text.data(), text.size()) == std::ssize(text) ? text : "";
}

FormatCheck judge(const fs::path &path)
{
    const InputFile file(path);
    const std::string head = file.head(512);
    if (head.empty())
        return {{}, false, "The file is empty.", "Copy, download or export it again."};
    if (head.starts_with("PK\x03\x04"))
        return judgeZip(path, head);
    // Before the signatures, which a header's length can happen to spell.
    if (auto verdict = judgeSafetensors(head, file.size()))
        return *verdict;
    if (auto verdict = judgeOnnx(file))
        return *verdict;
    if (head.size() > 1 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5)
        return judgePickle(head);
    for (const Signature &signature : foreignFiles) {
        if (holdsAt(head, signature.offset, signature.bytes))
            return {{}, signature.isModel, signature.cause, signature.remedy};
    }
    if (path.extension() == ".pb" && (head.starts_with("\x08\x01\x12") || head.starts_with('\x0a')))
        return {{}, true, "This is a TensorFlow model, which LatentLens cannot run.", convertTensorFlow};
    return {{},
            false,
            "This is not a model in any format that LatentLens knows, or its start is damaged.",
            giveAModel};
}

} // namespace

ModelFormat identifyModel(const fs::path &file)
{
    FormatCheck verdict = judge(file);
    if (!verdict.format)
        throw Error(Error::Kind::Input, file, std::move(verdict.cause), std::move(verdict.remedy));
    return *verdict.format;
}

std::string readStoredMetadata(const fs::path &file)
{
    const ModelFormat format = identifyModel(file);
    return format == ModelFormat::Onnx          ? metadataOfOnnx(InputFile(file))
           : format == ModelFormat::TorchScript ? metadataOfScript(file)
                                                : "";
}

bool isModelFile(const fs::path &file)
{
    const FormatCheck verdict = judge(file);
    // CIFAR's files end in .bin too, and a record of class 8 starts as ONNX does.
    if (file.extension() == ".bin")
        return verdict.format && verdict.format != ModelFormat::Onnx;
    return verdict.isModel || hasModelExtension(file);
}

bool hasModelExtension(const fs::path &file)
{
    const std::string name = lowerCase(file.filename().string());
    return std::ranges::any_of(std::array{".onnx", ".pt", ".pth", ".pth.tar", ".pt2", ".ptl", ".jit", ".ckpt",
                                          ".torchscript", ".safetensors", ".bin", ".keras", ".tflite", ".pb"},
                               [&](const char *extension) { return name.ends_with(extension); });
}

} // namespace latentlens
