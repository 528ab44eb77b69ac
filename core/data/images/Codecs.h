#pragma once

#include "core/data/common/Dataset.h"

#include <string_view>

// Each decoder checks the header's size against the limit before it allocates, and prints nothing.
namespace latentlens::data {

DecodedImage decodeJpeg(std::string_view bytes, const std::filesystem::path &file);
DecodedImage decodePng(std::string_view bytes, const std::filesystem::path &file);
/// Applies the orientation, as Pillow does on loading a TIFF and no other of these formats.
DecodedImage decodeTiff(std::string_view bytes, const std::filesystem::path &file);
DecodedImage decodeGif(std::string_view bytes, const std::filesystem::path &file);
DecodedImage decodeNetpbm(std::string_view bytes, const std::filesystem::path &file);
DecodedImage decodeBmp(std::string_view bytes, const std::filesystem::path &file);
DecodedImage decodeWebp(std::string_view bytes, const std::filesystem::path &file);

/// Whether the bytes are a TIFF that decodeTiff() turns.
bool isTurnedTiff(std::string_view bytes);

/// From an EXIF block, with or without its "Exif" prefix. 1 if it gives none.
int exifOrientation(std::string_view exif);

cv::Mat upright(const cv::Mat &image, int orientation);
/// cv::cvtColor on the caller's thread alone.
cv::Mat convertColour(const cv::Mat &image, int code, int channels);
/// The first one or three channels.
cv::Mat withoutAlpha(const cv::Mat &image);
/// As Pillow does it, with no colour profile. In the input, 0 is no ink.
cv::Mat cmykToRgb(const cv::Mat &cmyk);
/// From CV_16U to CV_32F in 0..1.
cv::Mat scaledToUnit(const cv::Mat &image, int white);

} // namespace latentlens::data
