#pragma once

#include "core/data/transforms/Transformations.h"

namespace latentlens {

/// In pixels, of the shorter side.
inline constexpr int smallestPhotograph = 64;

/// Visual information fidelity in the pixel domain (Sheikh and Bovik, 2006), of the grey levels: 1 for an
/// equal image, and 0 for one that tells nothing of the reference. A tiny image has only the two smallest
/// windows.
class FidelityReference
{
public:
    explicit FidelityReference(const cv::Mat &image);

    double fidelityOf(const cv::Mat &changed) const;

private:
    struct Scale
    {
        int window = 0;
        cv::Mat grey;
        cv::Mat means;
        cv::Mat variances;
    };

    std::vector<Scale> m_scales;
    double m_information = 0;
};

inline double informationFidelity(const cv::Mat &reference, const cv::Mat &changed)
{
    return FidelityReference(reference).fidelityOf(changed);
}

/// The original after the recipe's geometric steps alone.
cv::Mat movedAsBy(const cv::Mat &original, std::span<const Step> recipe);
/// Of what the recipe made, against that.
double recipeFidelity(const cv::Mat &original, std::span<const Step> recipe, const cv::Mat &changed);

} // namespace latentlens
