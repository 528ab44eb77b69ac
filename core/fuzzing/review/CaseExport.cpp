#include "core/fuzzing/review/CaseExport.h"

#include "core/base/Csv.h"
#include "core/data/images/ImageFiles.h"

#include <fmt/format.h>
#include <opencv2/core.hpp>

#include <algorithm>

namespace latentlens {
namespace fs = std::filesystem;
namespace {

cv::Mat inColour(const cv::Mat &image)
{
    if (image.channels() == 3)
        return image;
    cv::Mat colour;
    cv::merge(std::vector{image, image, image}, colour);
    return colour;
}

} // namespace

Difference differenceOf(const cv::Mat &original, const cv::Mat &changed)
{
    Difference difference{cv::Mat(original.size(), CV_8UC3), int(cv::norm(original, changed, cv::NORM_INF))};
    const cv::Vec3f brighter(255, 170, 60);
    const cv::Vec3f darker(80, 160, 255);
    const int channels = original.channels();
    for (int y = 0; y < original.rows; ++y) {
        for (int x = 0; x < original.cols; ++x) {
            int strongest = 0;
            for (int index = x * channels; index < (x + 1) * channels; ++index) {
                const int change = changed.ptr(y)[index] - original.ptr(y)[index];
                strongest = std::abs(change) > std::abs(strongest) ? change : strongest;
            }
            const float strength = float(std::abs(strongest)) / float(std::max(difference.largest, 1));
            difference.picture.at<cv::Vec3b>(y, x) = (strongest > 0 ? brighter : darker) * strength;
        }
    }
    return difference;
}

void writeCaseTable(const JudgedCases &judged, std::span<const int> cases, const fs::path &file)
{
    const CampaignCases &data = judged.data;
    CsvWriter csv(file);
    for (const char *title : {"case", "class", "predicted", "probability", "original", "recipe", "ssim",
                              "shrunk_recipe", "validity", "verdict", "seen", "note"})
        csv.text(title);
    csv.endRow();
    for (const int number : cases) {
        const CornerCase &found = data.cases[number];
        const Judgement &judgement = judged.judgements[number];
        csv.text(std::to_string(number))
            .text(data.campaign.classNames.at(found.label))
            .text(data.campaign.classNames.at(found.prediction()))
            .number(found.top.front().probability)
            .text(groupName(data, Facet::Original, found.original))
            .text(recipeText(found.recipe))
            .number(found.similarity)
            .text(data.shrunk.contains(number) ? recipeText(data.shrunk.at(number).recipe) : "")
            .text(groupName(data, Facet::Validity, GroupKey(data.validity(number))))
            .text(verdictNames()[int(judgement.verdict)])
            .text(seenNames()[int(judgement.seen)])
            .text(judgement.note)
            .endRow();
    }
    csv.commit();
}

void writeCasePictures(const CampaignCases &data, std::span<const int> cases, const fs::path &folder,
                       Progress &progress)
{
    AtomicFolder output(folder);
    const CampaignImages images(data.campaign);
    for (std::int64_t done = 0; const int number : cases) {
        progress.step("Writing pictures", done++, std::ssize(cases));
        const cv::Mat original = images.original(data.cases[number].original);
        const cv::Mat changed = images.cornerCase(number);
        cv::Mat whole;
        cv::hconcat(
            std::vector{inColour(original), inColour(changed), differenceOf(original, changed).picture},
            whole);
        writePng(output.path() / fmt::format("{}.png", number), whole);
    }
    output.commit();
}

} // namespace latentlens
