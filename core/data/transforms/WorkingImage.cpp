#include "core/data/transforms/WorkingImage.h"

#include "core/data/Preprocess.h"
#include "core/data/images/ImageFiles.h"

namespace latentlens {

cv::Mat workingImage(const DecodedImage &image, const Preprocessing &preprocessing)
{
    // Margins are counted in the source's pixels, and a centre cut must be left to be made again.
    const bool keepsSize = preprocessing.crop != Preprocessing::Margins();
    Preprocessing steps{.applyExif = preprocessing.applyExif,
                        .shorterSide = keepsSize ? 0 : preprocessing.shorterSide,
                        .interpolation = preprocessing.interpolation};
    if (!keepsSize && preprocessing.shorterSide == 0)
        steps.shape = preprocessing.shape;
    steps.shape.channels = preprocessing.shape.channels == 1 ? 1 : 0;
    return toEightBit(fitImage(image, steps));
}

} // namespace latentlens
