#include "plugins/relations/subjects/Program.h"

#include "core/base/ChildProcess.h"
#include "core/base/Error.h"
#include "core/base/Random.h"
#include "core/base/Text.h"
#include "core/base/Timing.h"
#include "plugins/relations/model/RelationFile.h"

#include <fmt/format.h>

namespace latentlens::relations {
namespace {

constexpr std::size_t longestLine = 64 << 20;
constexpr std::size_t longestQuote = 200;
constexpr const char *protocolRemedy = "Standard output is for the protocol alone (see docs/relations.md); "
                                       "print anything else to standard error.";

/// Where an input's source values come from.
struct Source
{
    std::array<double, 2> range{};
    std::vector<double> fixed; ///< Empty if they are drawn from the range.
};

const double *writeNested(fmt::memory_buffer &text, std::span<const int> shape, const double *values)
{
    if (shape.empty()) {
        fmt::format_to(fmt::appender(text), "{}", *values);
        return values + 1;
    }
    for (int index = 0; index < shape[0]; ++index) {
        text.push_back(index == 0 ? '[' : ',');
        values = writeNested(text, shape.subspan(1), values);
    }
    text.push_back(']');
    return values;
}

/// Null stands for NaN.
void flatten(const Json &json, std::vector<double> &values)
{
    if (json.is_array()) {
        for (const Json &item : json)
            flatten(item, values);
    } else if (json.is_number() || json.is_null()) {
        values.push_back(json.is_null() ? NAN : json.get<double>());
    } else {
        throw std::invalid_argument(fmt::format("there is a {} where numbers belong", json.type_name()));
    }
}

/// Python writes these for numbers that JSON lacks.
std::string withNulls(std::string line)
{
    for (const std::string_view word : {"-Infinity", "Infinity", "NaN"}) {
        for (std::size_t at = line.find(word); at != std::string::npos; at = line.find(word, at))
            line.replace(at, word.size(), "null");
    }
    return line;
}

std::array<double, 2> toInterval(const Json &json)
{
    if (!json.is_array() || json.size() != 2)
        throw std::invalid_argument("a range and limits are written as [lowest, highest]");
    return {json[0].is_null() ? -infinity : json[0].get<double>(),
            json[1].is_null() ? infinity : json[1].get<double>()};
}

Source toSource(const Json &json, const Input &input)
{
    Source source;
    if (json.contains("value") == json.contains("range"))
        throw std::invalid_argument(fmt::format("{} needs either a range or a value", input.name));
    if (json.contains("range")) {
        source.range = toInterval(json.at("range"));
        if (const double width = source.range[1] - source.range[0]; !std::isfinite(width) || width < 0)
            throw std::invalid_argument(
                fmt::format("the range of {} must rise between two numbers", input.name));
        return source;
    }
    flatten(json.at("value"), source.fixed);
    if (std::ssize(source.fixed) != sizeOf(input.shape) ||
        std::ranges::any_of(source.fixed, [](double value) { return std::isnan(value); }))
        throw std::invalid_argument(fmt::format("the value of {} does not fill its shape", input.name));
    return source;
}

class Program : public Subject
{
public:
    Program(const std::string &name, double seconds, Progress &progress)
        : Subject(name)
        , m_process({"/bin/sh", "-c", name.substr(programPrefix.size())})
        , m_seconds(seconds)
    {
        progress.step("Starting the program", 0, 0);
        const std::string line = nextLine("its greeting", progress);
        try {
            readGreeting(parseJsonText(line));
        } catch (const std::exception &fault) {
            throw nonsense("Its greeting", line, fault);
        }
    }

    Program(const Program &) = delete;
    Program &operator=(const Program &) = delete;

    /// Gives it a moment to end by itself.
    ~Program() override
    {
        m_process.closeInput();
        for (const Stopwatch clock; m_isIdle && !m_process.status() && clock.seconds() < 1;)
            m_process.exchange(0.05);
    }

    Samples draw(int count, std::uint64_t seed, Progress &) const override
    {
        Samples samples(count);
        for (int sample = 0; sample < count; ++sample) {
            RandomStream random(seed, sample);
            for (int input = 0; input < signature().count(); ++input) {
                const auto &[range, fixed] = m_sources[input];
                const Shape &shape = signature().inputs[input].shape;
                Block &block = samples[sample].emplace_back(shape, Eigen::VectorXd(sizeOf(shape)));
                for (Eigen::Index at = 0; at < block.values.size(); ++at)
                    block.values[at] =
                        fixed.empty() ? std::lerp(range[0], range[1], random.uniform()) : fixed[at];
            }
        }
        return samples;
    }

protected:
    std::vector<Output> compute(std::span<const Sample> samples, Progress &progress) override
    {
        m_isIdle = false;
        for (const Sample &sample : samples)
            m_process.send(requestText(++m_sent, sample, signature()) + '\n');
        std::vector<Output> outputs;
        outputs.reserve(samples.size());
        for (std::int64_t id = m_sent - std::ssize(samples) + 1; id <= m_sent; ++id)
            outputs.push_back(readAnswer(id, progress));
        m_isIdle = true;
        return outputs;
    }

private:
    void readGreeting(const Json &json)
    {
        if (!json.is_object() || json.value("protocol", Json()) != 1)
            throw std::invalid_argument("it must be an object with \"protocol\": 1");
        Signature declared{inputsFromJson(json.at("inputs")), json.value("any_shape", false)};
        declared.tolerance = json.value("tolerance", declared.tolerance);
        if (declared.tolerance <= 0)
            throw std::invalid_argument("the tolerance must be above 0");
        for (int index = 0; index < declared.count(); ++index) {
            const Json &entry = json.at("inputs").at(index);
            Input &input = declared.inputs[index];
            m_sources.push_back(toSource(entry, input));
            if (entry.contains("limits")) {
                const std::array limits = toInterval(entry.at("limits"));
                input.lowest = limits[0];
                input.highest = limits[1];
            }
        }
        setSignature(std::move(declared));
    }

    Output readAnswer(std::int64_t id, Progress &progress)
    {
        const std::string what = fmt::format("answer to request {}", id);
        const std::string line = nextLine("its " + what, progress);
        std::vector<double> values;
        try {
            const Json answer = parseJsonText(withNulls(line));
            if (!answer.is_object() || answer.value("id", Json()) != id)
                throw std::invalid_argument(fmt::format("it must be an object with \"id\": {}", id));
            flatten(answer.at("output"), values);
        } catch (const std::exception &fault) {
            throw nonsense("Its " + what, line, fault);
        }
        return Eigen::Map<const Output>(values.data(), std::ssize(values));
    }

    std::string nextLine(const std::string &owed, Progress &progress)
    {
        // Time spent paused at a checkpoint is not the program's.
        for (double waited = 0;;) {
            if (std::optional<std::string> line = m_process.takeLine())
                return std::move(*line);
            if (m_process.status())
                throw failure(fmt::format("The program {} before {}.", m_process.describeEnd(), owed),
                              "Run it by hand to see why. For an input that it cannot take, it should answer "
                              "with an output of null.");
            if (m_process.output().size() > longestLine)
                throw failure(fmt::format("The program printed over 64 MiB with no line end, for {}.", owed),
                              protocolRemedy);
            if (waited >= m_seconds)
                throw failure(fmt::format("The program took more than {} s over {}.", m_seconds, owed),
                              "Have it flush its output after each line, or raise --timeout.");
            progress.checkpoint();
            const Stopwatch clock;
            m_process.exchange(std::min(0.05, m_seconds - waited));
            waited += clock.seconds();
        }
    }

    Error nonsense(const std::string &what, const std::string &line, const std::exception &fault) const
    {
        const bool isJson = dynamic_cast<const Json::parse_error *>(&fault) == nullptr;
        return failure(fmt::format("{} breaks the protocol: {}. It printed \"{}{}\".", what,
                                   isJson ? faultOf(fault) : "it is not JSON", line.substr(0, longestQuote),
                                   line.size() > longestQuote ? "..." : ""),
                       protocolRemedy);
    }

    Error failure(std::string cause, std::string remedy) const
    {
        std::string_view said = trimmed(m_process.errors());
        said.remove_prefix(said.rfind('\n') + 1);
        if (!said.empty())
            cause += fmt::format(" Its standard error ends with \"{}\".", said.substr(0, longestQuote));
        return {Error::Kind::Input, name(), std::move(cause), std::move(remedy)};
    }

    ChildProcess m_process;
    double m_seconds;
    std::vector<Source> m_sources;
    std::int64_t m_sent = 0;
    bool m_isIdle = true;
};

} // namespace

std::unique_ptr<Subject> openProgram(const std::string &name, double seconds, Progress &progress)
{
    return std::make_unique<Program>(name, seconds, progress);
}

std::string requestText(std::int64_t id, const Sample &sample, const Signature &signature)
{
    fmt::memory_buffer text;
    fmt::format_to(fmt::appender(text), R"({{"id":{},"inputs":{{)", id);
    for (int input = 0; input < signature.count(); ++input) {
        fmt::format_to(fmt::appender(text), "{}{}:", input == 0 ? "" : ",",
                       jsonText(Json(signature.inputs[input].name)));
        writeNested(text, sample[input].shape, sample[input].values.data());
    }
    return fmt::to_string(text) + "}}";
}

} // namespace latentlens::relations
