#include "tests/core/data/DataSupport.h"

#include "core/base/Text.h"
#include "core/data/ArrayFiles.h"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include <algorithm>
#include <fstream>

namespace latentlens::test {

void put(const fs::path &file, std::string_view contents)
{
    fs::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << contents;
}

void putImages(const fs::path &folder, const std::vector<std::string> &names)
{
    for (const std::string &name : names)
        put(folder / name, "P5 1 1 255\nx");
}

std::vector<fs::path> filesOf(const fs::path &folder, bool withNpy)
{
    std::vector<fs::path> files(fs::directory_iterator(folder), {});
    std::erase_if(files, [&](const fs::path &file) { return !withNpy && file.extension() == ".npy"; });
    std::ranges::sort(files);
    if (files.empty())
        qFatal("The fixture %s is empty.", folder.c_str());
    return files;
}

std::string describe(const Dataset &set)
{
    const auto name = [&](int label) { return label == noClass ? "-" : set.info().labelNames.at(label); };
    const auto *vectors = dynamic_cast<const VectorDataset *>(&set);
    std::vector<std::string> samples;
    for (std::int64_t sample = 0; sample < set.size(); ++sample) {
        std::string &text = samples.emplace_back(set.key(sample) + '=' + name(set.label(sample)));
        if (!vectors)
            continue;
        for (int column = 0; column < vectors->vectors().cols(); ++column)
            text += fmt::format("{}{}", column == 0 ? '(' : ',', vectors->vectors()(sample, column));
        text += vectors->predictions().empty() ? ")" : ")>" + name(vectors->predictions()[sample]);
    }
    return join(samples, " ");
}

std::string describe(const fs::path &path)
{
    try {
        return describe(*openDataset(path));
    } catch (const Error &error) {
        return error.what();
    }
}

bool hasFinding(const Dataset &set, std::string_view code)
{
    return std::ranges::contains(set.info().findings, code, &Finding::code);
}

const ImageDataset &imagesOf(const std::shared_ptr<const Dataset> &set)
{
    return dynamic_cast<const ImageDataset &>(*set);
}

double differenceFrom(const fs::path &expected, const cv::Mat &image)
{
    RowMatrix wanted = readNpyMatrix(expected);
    cv::Mat values;
    image.convertTo(values, CV_32F, image.depth() == CV_8U ? 1 : 255);
    if (wanted.rows() != values.rows || wanted.cols() != values.cols * values.channels())
        return INFINITY;
    return cv::norm(values.reshape(1), cv::Mat(values.rows, int(wanted.cols()), CV_32F, wanted.data()),
                    cv::NORM_INF);
}

} // namespace latentlens::test
