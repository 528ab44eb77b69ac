#include "core/base/Random.h"
#include "core/data/images/ImageFiles.h"
#include "core/data/images/Resize.h"
#include "core/data/tables/Rows.h"
#include "tests/core/data/DataSupport.h"

#include <opencv2/core.hpp>

using namespace latentlens;
using namespace latentlens::data;
using namespace latentlens::test;

namespace {

/// Flips, overwrites, drops or cuts a few bytes, mostly near the header.
std::string mutated(std::string bytes, RandomStream &random)
{
    for (std::uint32_t edits = 1 + random.below(3); edits > 0 && !bytes.empty(); --edits) {
        const std::size_t at =
            random.below(std::min<std::size_t>(bytes.size(), random.below(2) == 0 ? 160 : bytes.size()));
        const std::uint32_t kind = random.below(8);
        if (kind == 0)
            bytes.resize(at);
        else if (kind == 1)
            bytes.erase(at, 1);
        else
            bytes[at] = char(kind < 5 ? bytes[at] ^ (1 << random.below(8)) : random.below(256));
    }
    return bytes;
}

/// Runs the reader on mutants of each seed. It may refuse, but only with an Error that gives a remedy.
void readMutants(const std::vector<std::string> &seeds, int count,
                 const std::function<void(const std::string &)> &read)
{
    int refused = 0;
    for (std::size_t seed = 0; seed < seeds.size(); ++seed) {
        RandomStream random(1, seed);
        for (int mutant = 0; mutant < count; ++mutant) {
            try {
                read(mutated(seeds[seed], random));
            } catch (const Error &error) {
                QVERIFY2(error.kind() != Error::Kind::Internal && !error.remedy().empty() &&
                             !error.file().empty(),
                         error.what());
                ++refused;
            }
        }
    }
    QVERIFY(refused > 0 && refused < count * std::ssize(seeds));
}

std::vector<std::string> contentsOf(const std::vector<fs::path> &files)
{
    std::vector<std::string> contents;
    std::ranges::transform(files, std::back_inserter(contents), readFile);
    return contents;
}

} // namespace

class PropertyTest : public QObject
{
    Q_OBJECT

private slots:
    void aWindowByVectorCodeEqualsThatPartOfThePlainWhole()
    {
        for (int seed = 0; seed < 400; ++seed) {
            RandomStream random(2, seed);
            const auto upTo = [&](int most) { return 1 + int(random.below(most)); };
            cv::Mat image(upTo(90), upTo(90), seed % 2 == 0 ? CV_8UC1 : CV_8UC3);
            cv::RNG(seed + 1).fill(image, cv::RNG::UNIFORM, 0, 256);
            const cv::Size size{upTo(70), upTo(70)};
            const cv::Size part{upTo(size.width), upTo(size.height)};
            const cv::Rect window(
                {upTo(size.width - part.width + 1) - 1, upTo(size.height - part.height + 1) - 1}, part);
            const auto filter = Preprocessing::Interpolation(seed % 5);
            const cv::Mat whole = resizeWindow(image, size, {{}, size}, filter, ResizeKernels::Portable);
            QCOMPARE(cv::norm(resizeWindow(image, size, window, filter), whole(window), cv::NORM_INF), 0);
        }
    }

    void quotedCellsComeBackAsWritten()
    {
        constexpr std::string_view letters = "ab1 ,;\t|\"'\n#";
        for (int seed = 0; seed < 300; ++seed) {
            RandomStream random(3, seed);
            const char delimiter = ",;\t| "[seed % 5];
            std::vector<std::string> cells(12);
            std::string text;
            for (std::size_t at = 0; at < cells.size(); ++at) {
                cells[at] = "<";
                for (std::uint32_t length = random.below(6); length > 0; --length)
                    cells[at] += letters[random.below(letters.size())];
                cells[at] += '>';
                text += '"' + QByteArray::fromStdString(cells[at]).replace("\"", "\"\"").toStdString() + '"' +
                        (at % 3 == 2 ? '\n' : delimiter);
            }
            std::vector<std::string> read;
            RowReader reader(text, delimiter);
            while (const Row *row = reader.next()) {
                QCOMPARE(row->cells.size(), 3);
                read.insert(read.end(), row->cells.begin(), row->cells.end());
            }
            QCOMPARE(read, cells);
        }
    }

    void damagedImagesDecodeOrAreRefused()
    {
        readMutants(contentsOf(filesOf(fixturePath("data-images/formats"), false)), 25,
                    [](const std::string &bytes) { QVERIFY(!decodeImage(bytes, "image").pixels.empty()); });
    }

    void damagedSetsOpenWholeOrAreRefused()
    {
        std::vector<std::string> seeds = contentsOf(filesOf(fixturePath("data-arrays/images")));
        seeds.insert(seeds.end(),
                     {readFile(fixturePath("data-arrays/pairs/0/train-images-idx3-ubyte")),
                      readFile(fixturePath("data-arrays/pairs/test/test.npy")),
                      "Title\n;file;label\n0;\"a.png\";3,0\n1;b.png;4\n",
                      "id,label,prediction,z0,z1\na,x,y,0.5,1\nb,y,y,2,NA\n", "0.5 1 1\n2 3.5 0\n"});
        const ScratchFolder folder;
        putImages(folder.path(), {"a.png", "b.png"});
        readMutants(seeds, 60, [&](const std::string &bytes) {
            put(folder / "set", bytes);
            const auto set = openDataset(folder / "set");
            QVERIFY(set->size() > 0 && !describe(*set).empty());
            if (!dynamic_cast<const VectorDataset *>(set.get()))
                QVERIFY(!imagesOf(set).image(set->size() - 1).pixels.empty());
        });
    }
};

LATENTLENS_TEST(PropertyTest)
#include "PropertyTest.moc"
