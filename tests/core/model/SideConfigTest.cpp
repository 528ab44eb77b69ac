#include "core/model/PreprocessingJson.h"
#include "tests/core/backends/onnx/OnnxSupport.h"

using namespace latentlens;
using namespace latentlens::test;
namespace fs = std::filesystem;

namespace {

/// Single quotes stand for double ones.
std::string json(std::string text)
{
    std::ranges::replace(text, '\'', '"');
    return text;
}

const std::string timmConfig = json("{'architecture':'resnet18','num_classes':5,'label_names':['a','b','c','"
                                    "d','e'],'pretrained_cfg':{'input_size':[3,8,10],"
                                    "'num_classes':1000,'interpolation':'bicubic','crop_pct':1.0,'crop_mode':"
                                    "'squash','mean':[0.1,0.2,0.3],'std':[1,2,3]}}");
const std::string huggingFaceConfig =
    json("{'architectures':['ViTForImageClassification'],'model_type':'vit',"
         "'id2label':{'2':'c','0':'a','1':'b'}}");

} // namespace

class SideConfigTest : public QObject
{
    Q_OBJECT

    static OpenedModel openBeside(const char *model, const std::string &config,
                                  const std::string &processor = {})
    {
        const ScratchFolder folder;
        fs::copy(fixturePath(model), folder / "model.onnx");
        if (!config.empty())
            writeFile(folder / "config.json", config);
        if (!processor.empty())
            writeFile(folder / "preprocessor_config.json", processor);
        return openModel(folder / "model.onnx");
    }

    static constexpr const char *fixedSize = "onnx/plain.onnx";  // 3 x 8 x 10, 5 classes
    static constexpr const char *anySize = "onnx/any-size.onnx"; // 3 classes

private slots:
    void readsTimm()
    {
        const OpenedModel opened = openBeside(fixedSize, "\xef\xbb\xbf" + timmConfig);
        QCOMPARE(opened.classNames, (std::vector<std::string>{"a", "b", "c", "d", "e"}));
        QCOMPARE(opened.preprocessingSource, "config.json");
        QCOMPARE(*opened.preprocessing, (Preprocessing{.interpolation = Preprocessing::Interpolation::Bicubic,
                                                       .shape = fixtureShape,
                                                       .mean = {0.1, 0.2, 0.3},
                                                       .deviation = {1, 2, 3}}));
        QCOMPARE(codesOf(opened.findings), "");
    }

    void roundsTimmsCropDown()
    {
        const auto opened =
            openBeside(anySize, json("{'pretrained_cfg':{'input_size':[3,224,224],'crop_pct':0.95}}"));
        QCOMPARE(opened.preprocessing->shorterSide, 235);
        QCOMPARE(codesOf(opened.findings), "");
        const auto border = openBeside(anySize, json("{'pretrained_cfg':{'crop_mode':'border'}}"));
        QCOMPARE(codesOf(border.findings), "config-inexact");
    }

    void readsHuggingFace_data()
    {
        QTest::addColumn<QString>("processor");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<QString>("findings");
        QTest::newRow("ViT, from before processors were named")
            << "{'do_normalize':true,'do_resize':true,'size':224}" << "'mean':[0.5],'std':[0.5]" << "";
        QTest::newRow("ConvNext")
            << "{'feature_extractor_type':'ConvNextFeatureExtractor','crop_pct':0.875,'resample':3,'size':"
               "224,"
               "'image_mean':[0.4,0.5,0.6],'image_std':0.2}"
            << "'shorter_side':256,'interpolation':'bicubic','mean':[0.4,0.5,0.6],'std':[0.2]" << "";
        QTest::newRow("MobileViT")
            << "{'image_processor_type':'MobileViTImageProcessorFast','size':{'shortest_edge':288},"
               "'crop_size':{'height':224,'width':224},'resample':2}"
            << "'shorter_side':288,'colour':'bgr'" << "";
        QTest::newRow("no rescaling")
            << "{'size':{'height':224,'width':224},'do_rescale':false,'do_normalize':false}" << "'scale':255"
            << "";
        QTest::newRow("DeiT")
            << "{'image_processor_type':'DeiTImageProcessor','size':256,'crop_size':224,'do_normalize':false}"
            << "'shorter_side':256,'interpolation':'bicubic'" << "config-inexact";
        QTest::newRow("padding") << "{'size':224,'do_pad':true,'do_normalize':false}" << "'scale':1"
                                 << "config-inexact";
        QTest::newRow("unknown class")
            << "{'image_processor_type':'OwnImageProcessor','size':224,'do_normalize':false}" << "'scale':1"
            << "config-inexact";
    }

    void readsHuggingFace()
    {
        QFETCH(QString, processor);
        QFETCH(QString, expected);
        QFETCH(QString, findings);
        const OpenedModel opened = openBeside(anySize, huggingFaceConfig, json(processor.toStdString()));
        QCOMPARE(opened.classNames, (std::vector<std::string>{"a", "b", "c"}));
        QCOMPARE(opened.preprocessingSource, "preprocessor_config.json");
        const std::string wanted =
            json("{'channels':3,'height':224,'width':224," + expected.toStdString() + "}");
        QCOMPARE(preprocessingToJson(*opened.preprocessing),
                 preprocessingToJson(preprocessingFromJson(wanted)));
        QCOMPARE(codesOf(opened.findings), findings.toStdString());
    }

    void saysWhyAConfigIsNotUsed_data()
    {
        QTest::addColumn<QString>("config");
        QTest::addColumn<QString>("message");
        QTest::newRow("cut off") << "{\n'pretrained_cfg':{" << "not valid JSON (line 2)";
        QTest::newRow("wrong type") << "{'pretrained_cfg':{'mean':'imagenet'}}"
                                    << "\"mean\" must be a number";
        QTest::newRow("no crop") << "{'pretrained_cfg':{'crop_pct':0}}" << "\"crop_pct\" must be a share";
        QTest::newRow("from 1") << "{'id2label':{'1':'a','2':'b'}}" << "no name for class 0";
        QTest::newRow("names") << "{'num_classes':5,'label_names':['a'],'pretrained_cfg':{}}"
                               << "1 names for 5 classes";
        QTest::newRow("classes") << "{'id2label':{'0':'a','1':'b'}}"
                                 << "for 2 classes, and the model scores 5";
        QTest::newRow("size") << "{'num_classes':5,'pretrained_cfg':{}}"
                              << "does not fit images of 3 x 224 x 224";
        QTest::newRow("text") << "{'architectures':['BertModel'],'id2label':{'0':'a'}}"
                              << "not for an image classifier";
        QTest::newRow("own") << "{'learning_rate':0.1}" << "not timm's or Hugging Face's";
    }

    void saysWhyAConfigIsNotUsed()
    {
        QFETCH(QString, config);
        QFETCH(QString, message);
        const OpenedModel opened = openBeside(fixedSize, json(config.toStdString()));
        QVERIFY(!opened.preprocessing && opened.classNames.empty());
        QCOMPARE(opened.findings.size(), 1);
        VERIFY_CONTAINS(opened.findings[0].message, message.toStdString());
    }

    void keepsTheNamesWhenOnlyTheProcessorIsFaulty()
    {
        const OpenedModel opened =
            openBeside(anySize, huggingFaceConfig, json("{'size':{'longest_edge':1333}}"));
        QCOMPARE(opened.classNames.size(), 3);
        QVERIFY(!opened.preprocessing);
        QCOMPARE(codesOf(opened.findings), "config-unreadable");
    }

    void leavesOutPlaceholderNames()
    {
        QVERIFY(openBeside(anySize, json("{'id2label':{'0':'LABEL_0','1':'LABEL_1','2':'LABEL_2'}}"))
                    .classNames.empty());
    }

    void prefersTheModelsOwnMetadata()
    {
        const OpenedModel opened = openBeside("exports/own.onnx", huggingFaceConfig, json("{'size':224}"));
        QCOMPARE(opened.preprocessingSource, "the model's metadata");
        QCOMPARE(opened.classNames.at(1), "Kätzchen");
    }

    void findsTheConfigInAHuggingFaceCache()
    {
        const ScratchFolder folder;
        const fs::path entry = folder / "models--team--net";
        for (const char *part : {"blobs", "refs", "snapshots/abc"})
            createFolders(entry / part);
        fs::copy(fixturePath(fixedSize), entry / "blobs/01");
        writeFile(entry / "blobs/02", timmConfig);
        writeFile(entry / "refs/main", "abc");
        fs::create_symlink("../../blobs/01", entry / "snapshots/abc/model.onnx");
        fs::create_symlink("../../blobs/02", entry / "snapshots/abc/config.json");
        fs::create_symlink(entry / "snapshots/abc/model.onnx", folder / "latest.onnx");
        for (const fs::path &path :
             {entry, entry / "snapshots/abc", entry / "snapshots/abc/model.onnx", folder / "latest.onnx"})
            QCOMPARE(openModel(path).classNames.size(), 5);
    }
};

LATENTLENS_TEST(SideConfigTest)
#include "SideConfigTest.moc"
