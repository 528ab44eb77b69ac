#include "core/study/ModelLayers.h"

#include "core/base/Error.h"

#include <fmt/ranges.h>

namespace latentlens {

ModelLayers listLayers(const OpenedModel &model, RunRequest request)
{
    ImageShape &input = request.input;
    for (const ImageShape &known : {model.preprocessing.value_or(Preprocessing()).shape,
                                    model.model->info().input, ImageShape{.channels = 3}}) {
        if (input.channels == 0)
            input.channels = known.channels;
        if (input.width == 0)
            input = {input.channels, known.height, known.width};
    }
    if (input.width > 0)
        return {input, false, model.model->layers(request)};

    std::optional<Error> firstFailure;
    for (const int side : {input.channels == 1 ? 28 : 224, 32, 28, 64, 96, 128, 224, 256, 299}) {
        input.width = input.height = side;
        try {
            return {input, true, model.model->layers(request)};
        } catch (const Error &error) {
            firstFailure = firstFailure.value_or(error);
        }
    }
    throw Error(*firstFailure);
}

std::string describeShape(std::span<const std::int64_t> shape)
{
    return fmt::format("{}", fmt::join(shape, " x "));
}

} // namespace latentlens
