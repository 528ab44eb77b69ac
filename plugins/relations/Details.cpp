#include "plugins/relations/Details.h"

#include "plugins/relations/model/RelationFile.h"
#include "plugins/relations/model/RelationMatrix.h"
#include "plugins/relations/model/Wording.h"

namespace latentlens::relations {

struct WorstOutputs
{
    bool isViolated = false;
    Plot plot;
};

namespace {

Plot matrixPlot(const RelationMatrix &matrix)
{
    Plot plot{.kind = Plot::Kind::HeatMap,
              .title = "Γ, and β over the input's size",
              .xTitle = "Source",
              .yTitle = "Follow-up",
              .categories = matrix.columns};
    plot.categories.emplace_back("β");
    for (int row = 0; row < matrix.gamma.rows(); ++row) {
        Plot::Series cells{.name = matrix.rows[row]};
        for (int column = 0; column < matrix.gamma.cols(); ++column)
            cells.y.push_back(matrix.gamma(row, column));
        cells.y.push_back(matrix.beta[row]);
        plot.series.push_back(std::move(cells));
    }
    return plot;
}

Plot::Series curveOf(const std::string &name, const Json &values, Plot::Series::Style style)
{
    Plot::Series series{.name = name, .style = style};
    for (const Json &value : values) {
        series.x.push_back(double(series.x.size()));
        series.y.push_back(value.is_null() ? NAN : value.get<double>());
    }
    return series;
}

WorstOutputs worstOutputs(const Json &verdicts)
{
    const auto badness = [](const Json &verdict) {
        const Json &residual = verdict.at("worst_residual");
        return std::pair(verdict.at("violations").get<int>(),
                         residual.is_null() ? -1 : residual.get<double>());
    };
    const Json *worst = &verdicts.at(0);
    for (const Json &verdict : verdicts)
        worst = badness(verdict) > badness(*worst) ? &verdict : worst;
    return {badness(*worst).first > 0,
            {.title = "Worst sample on " + worst->at("implementation").get<std::string>(),
             .xTitle = "Element of the output",
             .series = {curveOf("Source", worst->at("source_output"), Plot::Series::Style::Line),
                        curveOf("Follow-up", worst->at("follow_up_output"), Plot::Series::Style::Points)}}};
}

} // namespace

struct Details::Contents
{
    RelationFile file;
    std::vector<WorstOutputs> outputs;
};

Details::Details(const std::string &json)
{
    try {
        const Json parsed = parseJsonText(json);
        Contents contents{relationsFromJson(parsed)};
        for (const Json &relation : parsed.at("relations"))
            contents.outputs.push_back(worstOutputs(relation.at("verdicts")));
        m_contents = std::make_shared<const Contents>(std::move(contents));
    } catch (const std::exception &) {
        m_contents = std::make_shared<const Contents>();
    }
}

int Details::count() const
{
    return int(m_contents->outputs.size());
}

int Details::mostTelling() const
{
    const std::vector<WorstOutputs> &outputs = m_contents->outputs;
    const auto violated = std::ranges::find(outputs, true, &WorstOutputs::isViolated);
    return violated == outputs.end() ? 0 : int(violated - outputs.begin());
}

Detail Details::at(int index) const
{
    const Relation &relation = m_contents->file.relations.at(index).relation;
    const Signature &signature = m_contents->file.signature;
    return {describe(relation, signature), matrixPlot(RelationMatrix(relation, signature)),
            m_contents->outputs[index].plot};
}

} // namespace latentlens::relations
