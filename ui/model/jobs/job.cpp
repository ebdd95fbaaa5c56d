#include "ui/model/jobs/job.hpp"

#include "core/base/masks.hpp"

namespace myofield::ui {

QString diceAgreement(const std::any& first, const std::any& second) {
    const auto& a = std::any_cast<const LabelVolume&>(first);
    const auto& b = std::any_cast<const LabelVolume&>(second);
    double least = 1;
    for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
        least = std::min(least, dice(a, b, label));
    }
    return QString("Dice %1").arg(least, 0, 'f', 4);
}

QString durationText(double seconds) {
    if (seconds >= 1) return QString("%1 s").arg(seconds, 0, 'f', seconds < 10 ? 2 : 1);
    return QString("%1 ms").arg(1000 * seconds, 0, 'f',
                                seconds < 0.01 ? 2 : (seconds < 0.1 ? 1 : 0));
}

QString describeRun(const Summary& summary) {
    static constexpr std::array openings{"Converged in", "Reached its limit after",
                                         "Cancelled after", "Diverged after"};
    return QString("%1 %2 on %3")
        .arg(openings.at(static_cast<std::size_t>(summary.outcome)), durationText(summary.seconds),
             QString::fromStdString(summary.device));
}

}  // namespace myofield::ui
