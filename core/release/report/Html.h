#pragma once

#include "core/analyses/Result.h"

#include <span>

// Each of these takes plain text, and gives markup that needs no script and no other file.
namespace latentlens::html {

std::string element(std::string_view tag, std::string_view text, std::string_view styleClass = {});
std::string dataUrl(const cv::Mat &picture);

struct LegendEntry
{
    std::string name;
    std::string colour;
};
std::string legend(std::span<const LegendEntry> entries);

std::string of(std::span<const Scalar> scalars);
/// Nothing for a table without rows. One that is cut short says so.
std::string of(const Table &table, std::size_t mostRows = 1000);
std::string of(const ImageSet &images);
std::string of(const Result &result);

struct Section
{
    std::string title;
    std::string markup;
};
std::string document(const std::string &title, const std::string &subtitle,
                     std::span<const Section> sections);

} // namespace latentlens::html
