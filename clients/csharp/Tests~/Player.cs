namespace Orrery.Tests;

/// <summary>Plays the steps of a recording. clients/conformance/README.md has their format.</summary>
internal sealed class Player
{
    private const double Tolerance = 0.002;

    private readonly Scene scene = new();
    private readonly ViewDecoder decoder;
    private readonly Pilot pilot;
    private readonly List<(string List, Json Item)> given = [];

    public Player(Json firstLine)
    {
        var welcome = Welcome.FromJson(firstLine["welcome"]);
        decoder = new ViewDecoder(welcome.TickRate);
        pilot = new Pilot(firstLine["ship"].AsString(), welcome);
        scene.Created += item => given.Add(("created", item.Id));
        scene.Changed += item => given.Add(("changed", item.Id));
        scene.Removed += (item, _) => given.Add(("removed", item.Id));
        scene.EffectReached += effect => given.Add(("effects", effect.ToJson()));
    }

    /// <summary>Returns the name of what the step gives wrongly, if anything.</summary>
    public string? Play(Json step)
    {
        given.Clear();
        if (!step["frame"].IsNull) RunFrame(step["frame"].AsDouble(), step["input"]);
        if (!step["json"].IsNull) scene.Apply(View.FromJson(step["json"]));
        foreach (var hex in step["binary"].IsNull ? [] : step["binary"].AsList())
        {
            Take(Convert.FromHexString(hex.AsString()));
        }
        return step["gives"].AsMap().FirstOrDefault(expected => !IsRight(expected.Key, expected.Value)).Key;
    }

    public void Take(byte[] message)
    {
        if (decoder.Read(message) is View view) scene.Apply(view);
    }

    public void RunFrame(double seconds, Json json)
    {
        double Axis(string name) => json[name].IsNull ? 0 : json[name].AsDouble();
        var input = new PilotInput { Forward = Axis("forward"), Left = Axis("left"), Turn = Axis("turn"), Fire = !json["fire"].IsNull };
        if (json["aim"].IsList) input.Aim = new Placement(json["aim"].AsList()[0].AsDouble(), json["aim"].AsList()[1].AsDouble(), 0);
        if (json["groups"].IsList) input.Groups = json["groups"].AsList().Select(group => (int)group.AsLong()).ToList();
        scene.Followed = scene.Find(pilot.Ship);
        scene.Advance(seconds);
        given.AddRange(pilot.Fly(scene, input, seconds).Select(controls => ("controls", controls.ToJson())));
    }

    private static bool IsClose(Json actual, Json expected)
    {
        if (actual.IsNumber && expected.IsNumber) return Math.Abs(actual.AsDouble() - expected.AsDouble()) <= Tolerance;
        if (actual.IsList && expected.IsList)
        {
            return actual.AsList().Count == expected.AsList().Count && actual.AsList().Zip(expected.AsList(), IsClose).All(it => it);
        }
        if (actual.IsMap && expected.IsMap)
        {
            return actual.AsMap().Keys.Union(expected.AsMap().Keys).All(name => IsClose(actual[name], expected[name]));
        }
        return actual.ToString() == expected.ToString();
    }

    private bool IsRight(string name, Json expected)
    {
        var listed = given.Where(it => it.List == name).Select(it => it.Item);
        return name switch
        {
            "changed" => !expected.AsList().Select(id => id.AsString()).Except(listed.Select(id => id.AsString())).Any(),
            "shown_tick" => IsClose(scene.ShownTick, expected),
            "poses" => expected.AsMap().All(pose => IsAt(pose.Key, pose.Value.AsList())),
            "entities" => expected.AsList().Count == scene.Objects.Count
                && expected.AsList().All(entity => IsClose(scene.Find(entity["id"].AsString())!.Entity.ToJson(), entity)),
            _ => IsClose(Json.List(listed), expected),
        };
    }

    private bool IsAt(string id, IReadOnlyList<Json> expected) =>
        scene.Pose(scene.Find(id)) is Placement pose
        && IsClose(pose.X, expected[0])
        && IsClose(pose.Y, expected[1])
        && IsClose(Placement.TurnBetween(pose.Heading, expected[2].AsDouble()), 0);
}
