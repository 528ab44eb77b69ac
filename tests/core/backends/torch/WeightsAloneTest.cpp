#include "tests/core/backends/torch/Answers.h"

#include "core/base/Files.h"
#include "core/model/EditableModel.h"
#include "core/model/Training.h"

using namespace latentlens;
using namespace latentlens::test;
namespace fs = std::filesystem;

/// What weights cannot tell: their pooling, and the network that their configuration names.
class WeightsAloneTest : public QObject
{
    Q_OBJECT

    static fs::path weightsFile(const std::string &name) { return fixturePath("torch-weights/" + name); }

    static OpenedModel open(const fs::path &path, const std::string &pooling = {})
    {
        return openModel(path, {DeviceChoice::Kind::Cpu}, Progress::none(), {pooling});
    }

    /// Single quotes stand for double ones.
    static OpenedModel openBeside(std::string config, const std::string &pooling = {})
    {
        const ScratchFolder folder;
        fs::create_symlink(weightsFile("resnet18-max.pth"), folder / "model.pth");
        std::ranges::replace(config, '\'', '"');
        writeFile(folder / "config.json", config);
        return open(folder.path(), pooling);
    }

    static std::string timm(const std::string &architecture, const std::string &more = {})
    {
        return "{'architecture':'" + architecture + "'," + more +
               "'pretrained_cfg':{'input_size':[3,40,36]}}";
    }

private slots:
    void runsWithMaxPooling_data() { addFileRows({"lenet-max.pth", "resnet18-max.pth"}); }

    void runsWithMaxPooling()
    {
        QFETCH(std::string, file);
        Answers answers(weightsFile(file));
        QCOMPARE(answers.model->info().otherPoolings, std::vector<std::string>{"max"});
        QCOMPARE(answers.model->createRunner({answers.shape})->info().variant, "");
        QVERIFY(!answers.differences().empty());

        answers.model = open(weightsFile(file), "max").model;
        QCOMPARE(answers.differences(), "");
        QCOMPARE(answers.model->info().otherPoolings, std::vector<std::string>{"average"});
        QCOMPARE(answers.model->createRunner({answers.shape})->info().variant, "max pooling");
        VERIFY_CONTAINS(findingOf(answers.model->info().findings, "assumed-architecture"), "max pooling");
    }

    void keepsThePoolingInTrainingAndMutants_data() { runsWithMaxPooling_data(); }

    void keepsThePoolingInTrainingAndMutants()
    {
        QFETCH(std::string, file);
        const ScratchFolder folder;
        Answers answers(weightsFile(file));
        answers.layers.clear();
        const int classes = answers.model->layers({answers.shape}).back().dimensions;
        TrainingRequest request{.device = {DeviceChoice::Kind::Cpu}, .modelFile = folder / "copy.pt"};
        request.recipe = {
            planRetraining(open(weightsFile(file), "max"), answers.shape, classes).network.value(),
            {.epochs = 0}};
        request.recipe.network.keepWeights = true;
        request.recipe = recipeFromJson(recipeToJson(request.recipe));
        trainModel(request, {answers.shape}, {}, Progress::none());

        const auto editable = openEditableModel(request.modelFile);
        writeFile(folder / "mutant.pt", editable->saved(editable->layers(), editable->metadata()));
        const OpenedModel mutant = open(folder / "mutant.pt");
        answers.model = mutant.model;
        QCOMPARE(answers.differences(), "");
        QCOMPARE(planRetraining(mutant, answers.shape, classes).network.value().changes.pooling, "max");
    }

    void refusesAPoolingThatCannotBeChosen()
    {
        for (const fs::path &path : {weightsFile("stn-43.pth"), fixturePath("torch-scripts/traced.pt")}) {
            QVERIFY(open(path).model->info().otherPoolings.empty());
            VERIFY_CONTAINS(errorOf([&] { open(path, "max"); }), "Leave out --pooling");
        }
        VERIFY_CONTAINS(errorOf([] { open(weightsFile("plain.pth"), "median"); }), "--pooling max or");
    }

    void takesThePoolingThatIsStated()
    {
        Answers answers(weightsFile("resnet18-max.pth"));
        for (const char *stated :
             {"'global_pool':'max',", "'model_args':{'global_pool':'max','drop_rate':0.1},"}) {
            answers.model = openBeside(timm("resnet18", stated)).model;
            QCOMPARE(answers.differences(), "");
            QVERIFY(answers.model->info().otherPoolings.empty());
            VERIFY_CONTAINS(errorOf([&] { openBeside(timm("resnet18", stated), "average"); }),
                            "states max pooling");
        }
    }

    void acceptsAConfigurationThatAgrees()
    {
        for (const std::string &config :
             {timm("resnet18.a1_in1k"), timm("swsl_resnet18", "'global_pool':'avg',"),
              timm("resnet18",
                   "'model_args':{'num_classes':3,'in_chans':3,'output_stride':32,'aa_layer':null},"),
              std::string("{'model_type':'resnet','id2label':{},'layer_type':'basic','depths':[2,2,2,2]}"),
              std::string("{'architecture':'CNN','learning_rate':0.1}"), std::string("{'best_loss':NaN}")})
            QCOMPARE(openBeside(config).model->info().pooling, "average");
    }

    void refusesAConfigurationThatContradicts_data()
    {
        QTest::addColumn<std::string>("config");
        QTest::addColumn<std::string>("message");
        const auto add = [](const char *name, const std::string &config, const char *message) {
            QTest::newRow(name) << config << std::string(message);
        };
        const std::string huggingFace =
            "{'model_type':'resnet','architectures':['ResNetForImageClassification'],"
            "'layer_type':'basic','depths':[2,2,2,2],";
        add("blur", timm("resnetblur18"), "export_model.py timm:resnetblur18 --weights /");
        add("anti-aliased", timm("resnetaa50"), "for resnetaa50, which is not the built-in ResNet-18");
        add("depth", timm("resnet50"), "for resnet50, which is not");
        add("other classes", timm("resnetblur18", "'num_classes':1000,"), "for resnetblur18");
        add("both poolings", timm("resnet18", "'global_pool':'avgmax',"), R"(with "global_pool": "avgmax")");
        add("dilated", timm("resnet18", "'model_args':{'output_stride':16},"), R"(with "output_stride": 16)");
        add("activation", timm("resnet18", "'model_args':{'act_layer':'silu'},"), R"("act_layer": "silu")");
        add("faulty mean", "{'architecture':'resnetblur18','pretrained_cfg':{'mean':'x'}}",
            "for resnetblur18");
        add("cut off", "{'architecture':'resnetblur18',", "says which network the weights beside it are for");
        add("gelu", huggingFace + "'hidden_act':'gelu'}", R"(with "hidden_act": "gelu")");
        add("strides", huggingFace + "'downsample_in_first_stage':true}", "export_model.py hf:/");
        add("other type", "{'model_type':'bit','id2label':{}}", "for bit, which is not");
    }

    void refusesAConfigurationThatContradicts()
    {
        QFETCH(std::string, config);
        QFETCH(std::string, message);
        VERIFY_CONTAINS(errorOf([&] { openBeside(config); }), message);
    }
};

LATENTLENS_TEST(WeightsAloneTest)
#include "WeightsAloneTest.moc"
