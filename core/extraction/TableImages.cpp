#include "core/extraction/TableImages.h"

#include "core/data/OpenDataset.h"
#include "core/data/Reinterpret.h"
#include "core/extraction/Pipeline.h"

#include <fmt/format.h>

namespace latentlens {

TableImages::TableImages(const std::filesystem::path &path, std::shared_ptr<const SampleTable> table,
                         Progress &progress)
    : m_table(std::move(table))
{
    if (!m_table->pixelHashes.empty())
        m_dataset =
            std::dynamic_pointer_cast<const ImageDataset>(withRowsAsImages(openDataset(path, progress)));
    if (!m_dataset)
        throw Error(Error::Kind::Input, path, "This set holds ready-made vectors, not images.",
                    "Analyse a model with images to use them.");

    // An unchanged set lines up with the table. Only the keys that do not are looked up.
    m_sampleOfRow.assign(m_table->size(), -1);
    std::vector<std::string> strayKeys;
    std::vector<int> straySamples;
    for (int sample = 0, row = 0; sample < m_dataset->size(); ++sample) {
        std::string key = m_dataset->key(sample);
        if (row < m_table->size() && m_table->keys[row] == key) {
            m_sampleOfRow[row++] = sample;
        } else {
            strayKeys.push_back(std::move(key));
            straySamples.push_back(sample);
        }
    }
    const std::vector<int> rows = m_table->keys.find(strayKeys);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (rows[i] >= 0)
            m_sampleOfRow[rows[i]] = straySamples[i];
    }
}

Error TableImages::changed(int row, std::string_view how) const
{
    return {Error::Kind::Input, m_dataset->info().path,
            fmt::format("The image {} {} since it was analysed.", m_table->keys[row], how),
            "Analyse the set again."};
}

int TableImages::sample(int row) const
{
    if (m_sampleOfRow[row] < 0)
        throw changed(row, "has been removed");
    return m_sampleOfRow[row];
}

DecodedImage TableImages::image(int row) const
{
    DecodedImage decoded = m_dataset->image(sample(row));
    if (hashPixels(decoded.pixels) != m_table->pixelHashes[row])
        throw changed(row, "has changed");
    return decoded;
}

} // namespace latentlens
