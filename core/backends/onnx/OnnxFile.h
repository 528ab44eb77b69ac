#pragma once

#include "core/backends/onnx/Graph.h"
#include "core/base/Finding.h"

#include <filesystem>
#include <map>
#include <memory>
#include <optional>

namespace latentlens::wire {
class Model;
}

namespace latentlens::onnx {

/// A value that a session should return.
struct Tap
{
    enum class Form { Values, Mean, Lowest, Highest, ShapeOnly };

    std::string value;
    Form form = Form::Values;
    /// For a layer: the axes of batch and features, and then those to average over.
    Shape axes;
    /// Values whose nodes are repeated on this one, in order. A quantised node only dequantises it.
    std::vector<std::string> replayed;
};

/// A large weight, which the graph refers to by this name as if it were a file.
struct Weight
{
    std::string name;
    std::string bytes;
};

/// A model as read from its file, and repaired if it was exported in training mode. The large weights are
/// kept apart, so that the graph is cheap to copy and edit for each session.
class OnnxFile
{
public:
    explicit OnnxFile(std::filesystem::path path);
    ~OnnxFile();

    /// As sideFiles(), without reading them.
    static std::vector<std::filesystem::path> sideFilesOf(const std::filesystem::path &path);

    const std::filesystem::path &path() const { return m_path; }
    const Graph &graph() const { return *m_graph; }
    const std::vector<Weight> &weights() const { return m_weights; }
    const std::vector<std::filesystem::path> &sideFiles() const { return m_sideFiles; }
    const std::vector<Finding> &findings() const { return m_findings; }
    std::string metadata() const;
    std::map<std::string, std::string> properties() const;
    const std::vector<std::string> &outputLabels() const { return m_outputLabels; }
    /// The version of the standard operator set.
    std::int64_t operatorSet() const;

    /// A model that takes floats as inputName and computes the taps alone, as floats named by outputName.
    std::string withTaps(std::span<const Tap> taps) const;
    static constexpr const char *inputName = "latentlens:input";
    static std::string outputName(std::size_t tap) { return "latentlens:output" + std::to_string(tap); }

private:
    std::filesystem::path m_path;
    std::unique_ptr<wire::Model> m_model;
    std::optional<Graph> m_graph;
    std::vector<Weight> m_weights;
    std::vector<std::filesystem::path> m_sideFiles;
    std::vector<Finding> m_findings;
    std::vector<std::string> m_outputLabels;
};

} // namespace latentlens::onnx
