#pragma once

#include "core/base/Matrix.h"
#include "core/model/OpenModel.h"

#include <opencv2/core/mat.hpp>

namespace latentlens::steering {

struct ModelOptions
{
    std::string output;
    std::optional<int> outputIndex; ///< Needed where the output has several values.
    bool neuronPerPosition = false; ///< Otherwise a convolution's channel is one neuron.
    bool swapsRedAndBlue = false;
};

/// How a cropped frame becomes the model's input.
struct Feeding
{
    Preprocessing preprocessing;
    bool swapsRedAndBlue = false;

    bool operator==(const Feeding &) const = default;
};

struct NeuronLayer
{
    std::string name;
    int neurons = 0;
    bool isAveraged = false;
};

/// DeepTest's scaling to 0..1, by the ends of the layer's whole output. A constant layer gives zeros.
void scaleLayer(std::span<const float> values, float lowest, float highest, std::span<float> scaled);

/// A steering model: frames in, and angles and scaled neurons out. Any number of threads may use it.
class SteeringModel
{
public:
    struct Answers
    {
        std::vector<float> angles;
        RowMatrix neurons;
    };

    /// The preprocessing's crop and rotation are left to the caller.
    SteeringModel(const OpenedModel &model, Preprocessing preprocessing, const ModelOptions &options);

    const std::vector<NeuronLayer> &layers() const { return m_layers; }
    const Feeding &feeding() const { return m_feeding; }
    int neuronCount() const { return m_neuronCount; }
    const RunnerInfo &runnerInfo() const { return m_runner->info(); }

    /// The angle is NaN for a frame on which it, or any neuron, is not finite.
    Answers run(std::span<const cv::Mat> frames) const { return run(frames, m_feeding); }
    Answers run(std::span<const cv::Mat> frames, const Feeding &feeding) const;

private:
    Feeding m_feeding;
    ModelOptions m_options;
    std::vector<NeuronLayer> m_layers;
    int m_neuronCount = 0;
    std::unique_ptr<Runner> m_runner;
};

} // namespace latentlens::steering
