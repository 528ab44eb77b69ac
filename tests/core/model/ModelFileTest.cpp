#include "core/model/ModelFile.h"
#include "core/base/Random.h"
#include "core/model/ModelFolder.h"
#include "core/model/PreprocessingJson.h"
#include "core/model/PreprocessingPresets.h"
#include "tests/core/backends/onnx/OnnxSupport.h"

using namespace latentlens;
using namespace latentlens::test;
using namespace std::string_literals;
namespace fs = std::filesystem;

class ModelFileTest : public QObject
{
    Q_OBJECT

    static std::string exported(const char *name) { return readFile(fixturePath("exports") / name); }

private slots:
    void tellsTheFormatByContent()
    {
        using enum ModelFormat;
        const ScratchFolder folder;
        for (const auto &[name, format] : {std::pair{"own.pt", TorchScript},
                                           {"own.pth", TorchWeights},
                                           {"legacy.pth", LegacyTorchWeights},
                                           {"own.safetensors", Safetensors},
                                           {"own.pt2", TorchExport},
                                           {"own.onnx", Onnx}}) {
            writeFile(folder / "módel.txt", exported(name));
            QCOMPARE(identifyModel(folder / "módel.txt"), format);
            QVERIFY(looksLikeModel(folder / "módel.txt"));
        }
    }

    void saysWhatAFileIsInstead()
    {
        const std::vector<std::pair<std::string, const char *>> cases = {
            {"", "The file is empty."},
            {"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n", "git lfs pull"},
            {"\x89HDF\r\n\x1a\n", "Keras"},
            {exported("model.keras"), "Keras"},
            {exported("compiled.pt2"), "export_model.py nets.py:Net"},
            {"\x1c\0\0\0TFL3\x14\0"s, "TensorFlow Lite"},
            {"<!DOCTYPE html><html>", "web page"},
            {exported("forest.pkl"), "Python pickle"},
            {exported("arrays.npz"), "zip archive, not a model"},
            {"label,file\n", "not a model in any format"},
            {exported("own.pt").substr(0, 3000), "cut off"},
            {exported("own.pth").substr(0, 1000), "cut off"},
            {exported("own.safetensors").substr(0, 100), "cut off"},
            {exported("own.onnx").substr(0, 1000), "cut off"},
        };
        const ScratchFolder folder;
        for (const auto &[bytes, cause] : cases) {
            writeFile(folder / "best.pt", bytes);
            const std::string message = errorOf([&] { openModel(folder / "best.pt"); });
            VERIFY_CONTAINS(message, "best.pt: ");
            VERIFY_CONTAINS(message, cause);
            QVERIFY(looksLikeModel(folder / "best.pt"));
        }
        VERIFY_CONTAINS(errorOf([&] { openModel(folder / "other.pt"); }), "other.pt: There is no such file");
    }

    void takesNoDataForAModel()
    {
        QVERIFY(!looksLikeModel(fixturePath("exports/arrays.npz")));
        QVERIFY(!looksLikeModel(sourcePath("resources/sample/test-images-idx3-ubyte.gz")));
        QVERIFY(!looksLikeModel(fixturePath("exports/missing.pt")));
        // A CIFAR record of class 8 starts as ONNX does.
        const ScratchFolder folder;
        for (int trial = 0; trial < 200; ++trial) {
            RandomStream random(3, trial);
            std::string record(3073, '\x08');
            std::generate(record.begin() + 1, record.end(), [&] { return char(random.below(256)); });
            // Such dark pixels spell the version and then the key of the graph.
            if (trial == 0)
                record.replace(1, 3, ":::");
            writeFile(folder / "data_batch_1.bin", record);
            QVERIFY(!looksLikeModel(folder / "data_batch_1.bin"));
        }
        QVERIFY(!looksLikeModel(folder.path()));
    }

    void findsTheModelOfAFolder()
    {
        const ScratchFolder folder;
        VERIFY_CONTAINS(errorOf([&] { openModel(folder.path()); }), "holds no model");
        writeFile(folder / "pytorch_model.bin", exported("own.pth"));
        writeFile(folder / "training_args.bin", exported("own.pth"));
        writeFile(folder / "._model.onnx", "left by a Mac");
        QCOMPARE(findModelFile(folder.path()), folder / "pytorch_model.bin");
        writeFile(folder / "model.onnx", exported("own.onnx"));
        QCOMPARE(openModel(folder.path()).file, folder / "model.onnx");
        QVERIFY(looksLikeModel(folder.path()));
        writeFile(folder / "last.pt", exported("own.pt"));
        VERIFY_CONTAINS(errorOf([&] { openModel(folder.path()); }),
                        "3 models: last.pt, model.onnx, pytorch_model.bin");
    }

    void canBeCancelled()
    {
        struct Cancelling : Progress
        {
            void checkpoint() override { throw Error::cancelled(); }
        } progress;
        QCOMPARE(errorOf([&] { openModel(fixturePath("exports/own.onnx"), {}, progress); }), "Cancelled.");
    }

    void readsDevices()
    {
        QCOMPARE(parseDevice("auto").kind, DeviceChoice::Kind::Auto);
        QCOMPARE(parseDevice("CPU").kind, DeviceChoice::Kind::Cpu);
        QCOMPARE(parseDevice("cuda").kind, DeviceChoice::Kind::Cuda);
        QCOMPARE(parseDevice("cuda:3").index, 3);
        for (const char *text : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:256"})
            VERIFY_CONTAINS(errorOf([&] { parseDevice(text); }), "is not a device");
        QVERIFY(!openNeighbourEngine(parseDevice("cpu")));
        VERIFY_CONTAINS(errorOf([] { openNeighbourEngine(parseDevice("cuda:99")); }), "--device");
    }

    void storesPreprocessingUnderStableKeys()
    {
        const Preprocessing all{true,        {1, 2, 3, 4},
                                40,          Preprocessing::Interpolation::Box,
                                {3, 32, 36}, Preprocessing::Colour::Yuv,
                                255,         {0.1, 0.2, 0.3},
                                {2}};
        const std::string text =
            R"({"channels":3,"colour":"yuv","crop":[1,2,3,4],"exif":true,"height":32,"interpolation":"box",)"
            R"("mean":[0.1,0.2,0.3],"scale":255.0,"shorter_side":40,"std":[2.0],"width":36})";
        QCOMPARE(preprocessingToJson(all), text);
        QCOMPARE(preprocessingFromJson(text), all);
        QCOMPARE(preprocessingFromJson("{}"), preprocessingPresets().front().preprocessing);
        for (const PreprocessingPreset &preset : preprocessingPresets())
            QCOMPARE(preprocessingFromJson(preprocessingToJson(preset.preprocessing)), preset.preprocessing);
    }

    void refusesImpossiblePreprocessing()
    {
        for (const char *text :
             {"", "[]", R"({"std":[0]})", R"({"mean":[1,2]})", R"({"mean":"0.5"})", R"({"channels":2})",
              R"({"width":1e6})", R"({"width":3.5})", R"({"scale":1e999})", R"({"crop":[1]})",
              R"({"colour":"lab"})", R"({"Mean":[1]})"})
            VERIFY_CONTAINS(errorOf([&] { preprocessingFromJson(text); }), "cannot be used");
    }
};

LATENTLENS_TEST(ModelFileTest)
#include "ModelFileTest.moc"
