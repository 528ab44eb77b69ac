#include "core/model/Elu.h"
#include "tests/support/TestSupport.h"

#include <cmath>

class EluTest : public QObject
{
    Q_OBJECT

private slots:
    void itIsRightToSinglePrecision()
    {
        std::vector<float> values{0, -HUGE_VALF, -1e30F, 1e30F};
        for (int step = -2000; step <= 500; ++step)
            values.append_range(std::array{std::exp(float(step) / 100), -std::exp(float(step) / 100)});
        std::vector<float> results = values;
        latentlens::applyElu(results.data(), results.data(), results.size(), 0.5F);
        for (std::size_t index = 0; index < values.size(); ++index) {
            const double exact = values[index] < 0 ? 0.5 * std::expm1(double(values[index])) : values[index];
            VERIFY_NEAR(results[index], exact, 3e-7 * std::abs(exact));
        }
    }

    void whatIsNoNumberStaysSo()
    {
        std::array<float, 3> values{NAN, HUGE_VALF, -1};
        latentlens::applyElu(values.data(), values.data(), 2, 1);
        QVERIFY(std::isnan(values[0]) && std::isinf(values[1]) && values[2] == -1);
    }
};

LATENTLENS_TEST(EluTest)
#include "EluTest.moc"
