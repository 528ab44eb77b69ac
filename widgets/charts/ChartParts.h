#pragma once

#include <QString>

class QCPAxis;

namespace latentlens::charts {

/// Whole numbers in full, others to a few significant digits, and "no data" for NaN.
QString formatNumber(double value, int digits = 3);
QString formatPercent(double fraction);

/// Round ticks that are far enough apart to be read on an axis of that many pixels.
void setTicks(QCPAxis &axis, int pixels, bool percent, bool whole = false);

/// For an axis that runs downwards, which QCustomPlot draws one pixel above its rectangle.
void setRangeFromTop(QCPAxis &axis, double top, double bottom, int pixels);

int lineHeight();
bool isActivationKey(int key);

} // namespace latentlens::charts
