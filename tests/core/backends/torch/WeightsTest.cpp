#include "tests/core/backends/torch/Answers.h"

#include "core/base/Files.h"
#include "core/model/Backends.h"

using namespace latentlens;
using namespace latentlens::test;

namespace {

std::filesystem::path weights(const std::string &name)
{
    return fixturePath("torch-weights/" + name);
}

std::string weightsRefusal(const std::string &name)
{
    return errorOf([&] { openOnCpu(weights(name)); });
}

} // namespace

class WeightsTest : public QObject
{
    Q_OBJECT

private slots:
    void matchesPyTorch_data()
    {
        addFileRows({"plain.pth",
                     "old.pth",
                     "plain.safetensors",
                     "parameters.pth",
                     "parallel.pth",
                     "compiled.safetensors",
                     "lightning.ckpt",
                     "in-a-list.pth",
                     "views.pth",
                     "views-old.pth",
                     "checkpoint.pth",
                     "checkpoint-old.pth",
                     "protocol-5.pth",
                     "two.pth",
                     "cuda.pth",
                     "cuda-old.pth",
                     "half.pth",
                     "half-old.pth",
                     "half.safetensors",
                     "bfloat16.pth",
                     "bfloat16-old.pth",
                     "bfloat16.safetensors",
                     "double.pth",
                     "double-old.pth",
                     "double.safetensors",
                     "stn-43.pth",
                     "stn-10.pth",
                     "resnet18.safetensors",
                     "resnet34.pth",
                     "resnet50.pth",
                     "twice.pth",
                     "loss.ckpt",
                     "metrics.safetensors",
                     "ema.ckpt"});
    }

    void matchesPyTorch()
    {
        QFETCH(std::string, file);
        QCOMPARE(Answers(weights(file)).differences(), "");
    }

    void neverRunsAPicklesCode()
    {
        VERIFY_CONTAINS(readFile(weights("checkpoint-old.pth")), "mkdir");
        for (const char *file : {"checkpoint.pth", "checkpoint-old.pth"})
            VERIFY_CONTAINS(openOnCpu(weights(file))->info().format, "LeNet-5");
        QVERIFY(!exists(weights("code-was-run")));
    }

    void describesTheBuiltInNetwork()
    {
        const Answers answers(weights("resnet18.safetensors"));
        QCOMPARE(answers.model->info().format, "ResNet-18 weights (safetensors)");
        QVERIFY(answers.model->info().input == ImageShape(3, 224, 224));
        QVERIFY(answers.runnerFindings().empty());
        // At this size its last maps are one pixel.
        QVERIFY(answers.model->createRunner({.input = {3, 32, 32}})->info().findings.empty());
        // The stem, two for each of eight blocks, and the classifier.
        QCOMPARE(std::ranges::count_if(answers.model->layers({answers.shape}), &LayerInfo::holdsNeurons), 18);
        QVERIFY(openOnCpu(weights("old.pth"))->info().input == ImageShape(1, 28, 28));
    }

    void statesWhatWeightsCannotTell()
    {
        const auto finding = [](const char *file, const char *code = "assumed-architecture") {
            return findingOf(openOnCpu(weights(file))->info().findings, code);
        };
        VERIFY_CONTAINS(finding("plain.pth"), "average pooling");
        VERIFY_CONTAINS(finding("stn-10.pth"), "aligns corners only for ten classes");
        VERIFY_CONTAINS(finding("two.pth", "several-state-dicts"), "not the copy under 'model_ema'");
        VERIFY_CONTAINS(finding("ema.ckpt", "several-state-dicts"), "not the copy under 'ema'");
        QCOMPARE(finding("twice.pth", "several-state-dicts"), "no finding");
    }

    void neverTakesAPartForTheWhole()
    {
        for (const char *file :
             {"with-head.ckpt", "with-arcface.ckpt", "with-attention.ckpt", "ensemble.ckpt"})
            VERIFY_CONTAINS(weightsRefusal(file), "fit no built-in network");
        VERIFY_CONTAINS(weightsRefusal("head-apart.pth"), "the network goes on under 'head'");
        VERIFY_CONTAINS(weightsRefusal("rivals.pth"), "different weights under 'student', 'teacher'");
    }

    void describesWhatItCannotLoad()
    {
        for (const char *file : {"whole.pth", "whole-old.pth"}) {
            VERIFY_CONTAINS(weightsRefusal(file),
                            "pickled Python module, of class 'torch.nn.modules.container.Sequential'");
            VERIFY_CONTAINS(weightsRefusal(file), "package.module:callable --out model.onnx");
        }
        VERIFY_CONTAINS(weightsRefusal("my model's.pth"), "4 tensors, such as '0.weight' of 4 x 3 x 3 x 3");
        VERIFY_CONTAINS(weightsRefusal("my model's.pth"), "--out model.onnx --weights '");
        VERIFY_CONTAINS(weightsRefusal("my model's.pth"), R"(/my model'\''s.pth')");
        VERIFY_CONTAINS(weightsRefusal("wider.pth"), "close to LeNet-5");
        VERIFY_CONTAINS(weightsRefusal("extra.pth"), "'temperature' has no place in it");
        VERIFY_CONTAINS(weightsRefusal("integers.pth"), "'0.weight' is not of a floating-point type");
        VERIFY_CONTAINS(weightsRefusal("no-weights.pth"), "holds no named weights");
    }

    void refusesCutOffFiles()
    {
        const ScratchFolder folder;
        for (const auto &[name, format] : {std::pair{"plain.pth", ModelFormat::TorchWeights},
                                           {"old.pth", ModelFormat::LegacyTorchWeights},
                                           {"plain.safetensors", ModelFormat::Safetensors}}) {
            const std::string whole = readFile(weights(name));
            for (const std::size_t length :
                 {std::size_t(5), std::size_t(300), whole.size() / 2, whole.size() - 1}) {
                writeFile(folder / name, whole.substr(0, length));
                VERIFY_CONTAINS(errorOf([&] { backendFor(format).open(folder / name, format, {}, {}); }),
                                std::string(name) + ": The file is cut off or damaged");
            }
        }
    }
};

LATENTLENS_TEST(WeightsTest)
#include "WeightsTest.moc"
