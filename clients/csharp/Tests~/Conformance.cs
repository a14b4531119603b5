namespace Orrery.Tests;

/// <summary>Plays the recordings, whole and damaged.</summary>
internal static class Conformance
{
    private static readonly string[] Recordings = ["duel", "battle", "far"];

    public static void Check(bool isSo, string? failure)
    {
        if (!isSo) throw new InvalidOperationException(failure);
    }

    public static void Run(string folder)
    {
        List<Json> Read(string name) => File.ReadLines(Path.Join(folder, $"{name}.jsonl")).Select(Json.Parse).ToList();
        foreach (var name in Recordings)
        {
            var steps = Read(name);
            Check(FirstMismatch(steps) == null, $"{name}: {FirstMismatch(steps)}");
            steps.Last(step => step["frame"].IsNumber)["gives"]["shown_tick"] = -1;
            Check(FirstMismatch(steps) != null, "the check cannot fail");
        }
        Damage(Read("duel"));
        ParseJson();
    }

    private static string? FirstMismatch(List<Json> steps)
    {
        var player = new Player(steps[0]);
        return steps.Skip(1).Select((step, place) => player.Play(step) is string wrong ? $"line {place + 2} has other {wrong}" : null)
            .FirstOrDefault(mismatch => mismatch != null);
    }

    private static bool IsUnreadable(Action read)
    {
        try
        {
            read();
            return false;
        }
        catch (UnreadableException)
        {
            return true;
        }
    }

    private static void Damage(List<Json> steps)
    {
        foreach (var line in Enumerable.Range(0, 150).Where(line => steps[line]["binary"] is { IsList: true } it && it.AsList().Count == 1))
        {
            bool IsRefused(byte[] message)
            {
                var player = new Player(steps[0]);
                steps[1..line].ForEach(step => player.Play(step));
                var isRefused = IsUnreadable(() => player.Take(message));
                player.RunFrame(0.1, new Json { ["forward"] = 1 });
                return isRefused;
            }
            var message = Convert.FromHexString(steps[line]["binary"].AsList()[0].AsString());
            foreach (var length in new[] { 1, message.Length / 2, message.Length - 1 })
            {
                Check(IsRefused(message[..length]), $"line {line + 1} is read although it is cut short");
            }
            message[1 + line * 7 % (message.Length - 1)] ^= (byte)(1 << (line % 8));
            IsRefused(message);
        }
    }

    /// <summary>The package's own JSON is checked against .NET's.</summary>
    private static void ParseJson()
    {
        const string Words = "<b>\"\\/\n\u0001é😀";
        var text = System.Text.Json.JsonSerializer.Serialize(new { Words, Big = long.MaxValue, Small = -1.5e-9, None = Array.Empty<int>() });
        var json = Json.Parse(text);
        Check(json["Words"].AsString() == Words && json["Big"].AsLong() == long.MaxValue && json["Small"].AsDouble() == -1.5e-9, text);
        Check(System.Text.Json.Nodes.JsonNode.Parse(json.ToString())!["Words"]!.GetValue<string>() == Words, json.ToString());
        var garbled = Enumerable.Range(0, text.Length).Select(length => text[..length]).Concat([text + "x", "[1,]", new string('[', 60_000)]);
        Check(garbled.All(it => IsUnreadable(() => Json.Parse(it))), "garbled JSON is read");
    }
}
