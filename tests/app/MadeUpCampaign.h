#pragma once

#include "core/store/CampaignWriter.h"

#include <opencv2/core.hpp>

namespace latentlens::test {

/// A campaign that needs no model. The case N is made of the original N % originalCount, which has the class
/// N % 3. Each round of the originals is taken for the other wrong class than the one before. Even cases are
/// foggy and odd ones low in contrast, every fifth has rain too, and the SSIM is 0.05 + N % 10 / 10.
/// The count of originals must be a multiple of 3.
inline Campaign makeUpCampaign(Project &project, const std::string &name, int caseCount,
                               int originalCount = 12)
{
    CampaignWriter writer(project,
                          {.name = name, .criterion = "random", .classNames = {"cat", "dog", "<b>&owl"}});
    Finds finds;
    cv::RNG random(1);
    for (int index = 0; index < originalCount; ++index) {
        cv::Mat image(32, 32, CV_8UC3);
        random.fill(image, cv::RNG::UNIFORM, 0, 200);
        finds.originals.push_back(
            {{"test", std::to_string(index), std::uint64_t(index), index % 3, {{index % 3, 0.9F}}}, image});
    }
    for (int number = 0; number < caseCount; ++number) {
        CornerCase found;
        found.original = number % originalCount;
        found.label = number % 3;
        found.recipe = {{number % 2 == 0 ? Transformation::Fog : Transformation::Contrast, 2}};
        if (number % 5 == 0)
            found.recipe.push_back({Transformation::Rain, 1});
        found.top = {{(found.label + 1 + number / originalCount % 2) % 3, 0.75F}, {found.label, 0.25F}};
        found.similarity = 0.05F + float(number % 10) / 10;
        const cv::Mat image = finds.originals[found.original].image + cv::Scalar::all(1 + number % 50);
        finds.cases.push_back({found, image, {0, 0, 0}});
    }
    writer.commit(finds, {}, {}, true);
    return writer.campaign();
}

} // namespace latentlens::test
