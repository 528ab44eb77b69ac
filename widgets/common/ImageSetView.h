#pragma once

#include "core/analyses/Result.h"

#include <QListWidget>

namespace latentlens {

/// Shows any analysis's pictures in rows that wrap, with their captions.
class ImageSetView : public QListWidget
{
public:
    ImageSetView();

    void setImages(const ImageSet &images);
};

} // namespace latentlens
