using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Orrery
{
    /// <summary>
    /// Any JSON value, such as a service's call or answer. .NET Standard 2.1 has no type for that.
    /// Make an object as in <c>new Json { ["type"] = "bid", ["lot"] = 7 }</c>.
    /// </summary>
    public sealed class Json
    {
        /// <summary>It is null, a bool, a long, a double, a string, a list or a dictionary.</summary>
        private readonly object? value;

        /// <summary>Makes an empty object.</summary>
        public Json() => value = new Dictionary<string, Json>();

        private Json(object? value) => this.value = value;

        public static Json Null { get; } = new Json(null);

        public bool IsNull => value == null;
        public bool IsNumber => value is long || value is double;
        public bool IsList => value is List<Json>;
        public bool IsMap => value is Dictionary<string, Json>;

        /// <summary>An object's member. One that is missing reads as <see cref="Null"/>.</summary>
        public Json this[string name]
        {
            get => AsMap().TryGetValue(name, out var member) ? member : Null;
            set => AsMap()[name] = value ?? Null;
        }

        public static implicit operator Json(bool value) => new Json(value);
        public static implicit operator Json(long value) => new Json(value);
        public static implicit operator Json(double value) => new Json(value);
        public static implicit operator Json(string? value) => new Json(value);

        public static Json List(IEnumerable<Json> items) => new Json(items.ToList());

        public static Json Map<T>(IDictionary<string, T> members, Func<T, Json> write) =>
            new Json(members.ToDictionary(member => member.Key, member => write(member.Value)));

        /// <exception cref="UnreadableException">The text is not JSON.</exception>
        public static Json Parse(string text) => JsonParser.Parse(text);

        public bool AsBool() => value is bool truth ? truth : throw Expected("true or false");
        public long AsLong() => value is long whole ? whole : throw Expected("a whole number");
        public double AsDouble() => value is double number ? number : value is long whole ? whole : throw Expected("a number");
        public string AsString() => value as string ?? throw Expected("text");
        public IReadOnlyList<Json> AsList() => value as List<Json> ?? throw Expected("a list");
        public IDictionary<string, Json> AsMap() => value as Dictionary<string, Json> ?? throw Expected("an object");

        internal List<T> AsList<T>(Func<Json, T> read) => AsList().Select(read).ToList();

        internal T[] AsArray<T>(int length, Func<Json, T> read) =>
            AsList().Count == length ? AsList().Select(read).ToArray() : throw Expected($"a list of {length}");

        internal Dictionary<string, T> AsMap<T>(Func<Json, T> read) =>
            AsMap().ToDictionary(member => member.Key, member => read(member.Value));

        private static UnreadableException Expected(string what) => new UnreadableException($"a JSON value is not {what}");

        /// <summary>Returns the value as JSON text.</summary>
        public override string ToString()
        {
            var text = new StringBuilder();
            WriteTo(text);
            return text.ToString();
        }

        private void WriteTo(StringBuilder text)
        {
            switch (value)
            {
                case bool truth:
                    text.Append(truth ? "true" : "false");
                    break;
                case long whole:
                    text.Append(whole.ToString(CultureInfo.InvariantCulture));
                    break;
                case double number when double.IsFinite(number):
                    text.Append(number.ToString("R", CultureInfo.InvariantCulture));
                    break;
                case string words:
                    WriteString(words, text);
                    break;
                case List<Json> items:
                    WriteAll('[', items, ']', text, item => item.WriteTo(text));
                    break;
                case Dictionary<string, Json> members:
                    WriteAll('{', members, '}', text, member =>
                    {
                        WriteString(member.Key, text);
                        member.Value.WriteTo(text.Append(':'));
                    });
                    break;
                default:
                    text.Append("null");
                    break;
            }
        }

        private static void WriteAll<T>(char open, IEnumerable<T> parts, char close, StringBuilder text, Action<T> write)
        {
            var separator = "";
            text.Append(open);
            foreach (var part in parts)
            {
                text.Append(separator);
                write(part);
                separator = ",";
            }
            text.Append(close);
        }

        private static void WriteString(string words, StringBuilder text)
        {
            text.Append('"');
            foreach (var character in words)
            {
                if (character < ' ' || character == '"' || character == '\\')
                {
                    text.Append("\\u").Append(((int)character).ToString("x4", CultureInfo.InvariantCulture));
                }
                else
                {
                    text.Append(character);
                }
            }
            text.Append('"');
        }
    }
}
