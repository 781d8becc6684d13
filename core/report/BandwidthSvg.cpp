#include "base/HostRange.h"
#include "report/BandwidthReport.h"
#include "report/Markup.h"

#include <fmt/format.h>

#include <cmath>

namespace weft {
namespace {

// 1, 2 or 5 times a power of ten.
double roundStep(double least) {
    const double power = std::pow(10.0, std::floor(std::log10(least)));
    for (const double factor : {1.0, 2.0, 5.0})
        if (factor * power >= least)
            return factor * power;
    return 10 * power;
}

class BandwidthDrawing {
public:
    BandwidthDrawing(std::span<const JudgedRun> runs, const PictureStyle& style, int width, int height)
        : m_style(style), m_width(width), m_height(height) {
        constexpr std::size_t mostCurves = 6;
        for (const JudgedRun& judged : runs) {
            if (!judged.plateau)
                continue;
            if (m_runs.size() < mostCurves)
                m_runs.push_back(&judged);
            else
                ++m_leftOut;
        }
        m_bottom = height - 44 - legendLine * static_cast<int>(m_runs.size() + (m_leftOut > 0 ? 1 : 0));
    }

    std::string draw() && {
        m_svg = fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                            R"(font-family="{2}" role="img" aria-label="Bus bandwidth against message size">)"
                            R"(<rect width="{0}" height="{1}" fill="{3}"/>)"
                            "\n",
                            m_width, m_height, escapedMarkup(m_style.font), m_style.background);
        if (m_runs.empty()) {
            text(m_width / 2.0, m_height / 2.0, "middle", m_style.muted, "No results to plot.");
            return m_svg + "</svg>\n";
        }
        measure();
        axes();
        ceilings();
        for (std::size_t i = 0; i < m_runs.size(); ++i)
            curve(i);
        if (m_leftOut > 0)
            text(left + 36, legendY(m_runs.size()), "start", m_style.muted,
                 "Not drawn: " + counted(m_leftOut, "more run"));
        return m_svg + "</svg>\n";
    }

private:
    static constexpr double left = 52;
    static constexpr double top = 30;
    static constexpr int legendLine = 17;

    void measure() {
        double highest = m_runs.front()->ceiling ? m_runs.front()->ceiling->tree : 0.01;
        for (const JudgedRun* judged : m_runs) {
            for (const TestPoint& point : judged->run.curve()) {
                highest = std::max(highest, point.busBandwidth);
                m_smallest = std::min(m_smallest, std::floor(std::log2(point.bytes)));
                m_largest = std::max(m_largest, std::ceil(std::log2(point.bytes)));
            }
        }
        m_smallest = std::min(m_smallest, m_largest - 1);
        m_step = roundStep(1.08 * highest / std::clamp((m_bottom - top) / 40, 2.0, 8.0));
        m_steps = static_cast<int>(std::ceil(1.08 * highest / m_step));
    }

    double right() const { return m_width - 34; }
    double xOf(double power) const { return left + (right() - left) * (power - m_smallest) / (m_largest - m_smallest); }
    double yOf(double figure) const { return m_bottom - (m_bottom - top) * figure / (m_step * m_steps); }
    double legendY(std::size_t index) const { return m_bottom + 48 + legendLine * static_cast<double>(index); }

    void text(double x, double y, const char* anchor, const std::string& colour, const std::string& words) {
        m_svg += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" font-size="12" text-anchor="{}" fill="{}">{}</text>)"
                             "\n",
                             x, y, anchor, colour, escapedMarkup(words));
    }

    void stroke(const std::string& path, const std::string& colour, double width, const char* dashes = "none") {
        m_svg += fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-dasharray="{}" )"
                             R"(stroke-linejoin="round"/>)"
                             "\n",
                             path, colour, width, dashes);
    }

    std::string across(double figure) const { return fmt::format("M{} {:.1f}H{}", left, yOf(figure), right()); }

    void axes() {
        for (int i = 0; i <= m_steps; ++i) {
            stroke(across(i * m_step), i == 0 ? m_style.line : m_style.frame, 1);
            text(left - 8, yOf(i * m_step) + 4, "end", m_style.muted, fmt::format("{:g}", i * m_step));
        }
        text(8, 16, "start", m_style.muted, "Bus bandwidth, GB/s");
        const auto every = static_cast<int>(std::ceil((m_largest - m_smallest) * 72 / std::max(right() - left, 72.0)));
        for (auto power = static_cast<int>(std::min(m_largest, 63.0)); power >= std::max(m_smallest, 0.0);
             power -= every) {
            stroke(fmt::format("M{:.1f} {}v4", xOf(power), m_bottom), m_style.line, 1);
            text(xOf(power), m_bottom + 18, "middle", m_style.muted,
                 sizeText(std::uint64_t{1} << static_cast<unsigned>(power)));
        }
    }

    void ceilings() {
        const auto& ceiling = m_runs.front()->ceiling;
        if (!ceiling)
            return;
        stroke(across(ceiling->ring), m_style.muted, 1.5, "7 4");
        const bool hasRoomForTree = yOf(ceiling->ring) - yOf(ceiling->tree) >= 5;
        text(left + 6, yOf(ceiling->ring) + (hasRoomForTree ? 15 : -6), "start", m_style.text,
             fmt::format("Ceiling {:.0f}: {}", ceiling->ring, ceiling->reason));
        if (!hasRoomForTree)
            return;
        stroke(across(ceiling->tree), m_style.muted, 1, "2 4");
        text(left + 6, yOf(ceiling->tree) - 6, "start", m_style.muted,
             fmt::format("{:.0f} as a tree, on this number of nodes", ceiling->tree));
    }

    // Each curve has its own dashes too, since colour is never the only sign.
    void curve(std::size_t index) {
        const JudgedRun& judged = *m_runs[index];
        const std::string colour = std::array{m_style.accent, m_style.warning, m_style.gpu}[index % 3];
        const char* dashes = std::array{"none", "8 3", "2 3", "8 3 2 3", "14 4", "4 4"}[index];
        std::string path;
        for (const TestPoint& point : judged.run.curve()) {
            const double x = xOf(std::log2(point.bytes));
            path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x, yOf(point.busBandwidth));
            m_svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5" fill="{}"/>)", x, yOf(point.busBandwidth),
                                 colour);
        }
        stroke(path, colour, 2, dashes);
        stroke(fmt::format("M{} {:.1f}h28", left, legendY(index) - 4), colour, 2, dashes);
        const std::string hosts = foldHosts(judged.run.hosts);
        const std::string file(baseName(judged.run.file));
        text(left + 36, legendY(index), "start", m_style.text,
             fmt::format("{:.1f} GB/s: {}{} ({})", judged.plateau->busBandwidth, shapeOf(judged.run),
                         hosts.empty() || hosts.size() > 24 ? "" : " on " + hosts, file));
    }

    const PictureStyle& m_style;
    int m_width;
    int m_height;
    double m_bottom = 0;
    std::vector<const JudgedRun*> m_runs;
    std::size_t m_leftOut = 0;
    double m_smallest = 64; // powers of two
    double m_largest = 0;
    double m_step = 1;
    int m_steps = 1;
    std::string m_svg;
};

} // namespace

std::string bandwidthSvg(std::span<const JudgedRun> runs, const PictureStyle& style, int width, int height) {
    return BandwidthDrawing(runs, style, width, height).draw();
}

} // namespace weft
