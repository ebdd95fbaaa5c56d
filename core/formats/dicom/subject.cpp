#include "core/formats/dicom/subject.hpp"

#include <fmt/format.h>

#include <chrono>

#include "core/base/text.hpp"
#include "core/formats/dicom/tags.hpp"

namespace myofield::dicom {
namespace {

using Date = std::chrono::year_month_day;

std::optional<Date> parseDate(std::string text) {
    std::erase(text, '.');
    if (text.size() != 8 || text.find_first_not_of("0123456789") != std::string::npos) return {};
    const int digits = std::stoi(text);
    const Date date = std::chrono::year(digits / 10000) / (digits / 100 % 100) / (digits % 100);
    return date.ok() ? std::optional(date) : std::nullopt;
}

double daysOf(Date date) {
    return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

std::optional<double> ageOf(DcmItem& dataset, const std::string& studyDate) {
    constexpr double daysInYear = 365.25;
    constexpr double oldest = 125;  // anonymisers write 999Y, or a birth in year 1
    std::optional<double> years;
    if (std::string age = textOf(dataset, DCM_PatientAge); !age.empty()) {
        const char unit = age.back();
        if (unit > '9') age.pop_back();
        const double days = unit == 'D' ? 1 : unit == 'W' ? 7 : daysInYear / (unit == 'M' ? 12 : 1);
        if (const auto count = parseNumber(age)) years = *count * days / daysInYear;
    } else if (const auto birth = parseDate(textOf(dataset, DCM_PatientBirthDate))) {
        if (const auto exam = parseDate(studyDate)) {
            years = (daysOf(*exam) - daysOf(*birth)) / daysInYear;
        }
    }
    return years && *years > 0 && *years < oldest ? years : std::nullopt;
}

}  // namespace

Subject subjectOf(DcmItem& dataset) {
    Subject subject{.patientName = unicodeOf(dataset, DCM_PatientName),
                    .patientId = unicodeOf(dataset, DCM_PatientID),
                    .studyUid = textOf(dataset, DCM_StudyInstanceUID),
                    .studyDate = unicodeOf(dataset, DCM_StudyDate),
                    .heightCm = positiveNumberOf(dataset, DCM_PatientSize),
                    .weightKg = positiveNumberOf(dataset, DCM_PatientWeight)};
    // The height is in metres, though some scanners write centimetres.
    if (subject.heightCm && *subject.heightCm < 3) *subject.heightCm *= 100;
    const std::string sex = textOf(dataset, DCM_PatientSex);
    if (sex == "F" || sex == "M" || sex == "O") subject.sex = sex;
    subject.ageYears = ageOf(dataset, subject.studyDate);
    return subject;
}

std::string examDateOf(DcmItem& dataset) {
    for (const DcmTagKey& tag : {DCM_StudyDate, DCM_SeriesDate, DCM_AcquisitionDate}) {
        if (const auto date = parseDate(textOf(dataset, tag))) {
            return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date->year()),
                               static_cast<unsigned>(date->month()),
                               static_cast<unsigned>(date->day()));
        }
    }
    return {};
}

double momentOf(const std::string& date, std::string time) {
    std::erase(time, ':');
    if (time.find('.') == std::string::npos) time.resize(6, '0');
    const double clock = parseNumber(time).value_or(0);
    const double seconds = 3600 * std::floor(clock / 1e4) +
                           60 * std::fmod(std::floor(clock / 100), 100) + std::fmod(clock, 100);
    std::optional<Date> day = parseDate(date);
    if (!day) day = parseDate(date.substr(0, 4) + "0101");
    return (day ? 86400 * daysOf(*day) : 0) + (std::isfinite(seconds) ? seconds : 0);
}

}  // namespace myofield::dicom
